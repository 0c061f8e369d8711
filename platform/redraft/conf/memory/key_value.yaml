# The key-value profile memory: a second hop over the stored pairs, with the weights of the first.
defaults:
  - profile
  - _self_

second_hop: 0.1
