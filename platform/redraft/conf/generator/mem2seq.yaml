# Madotto et al. 2018: one context-free memory, for history and facts together.
defaults:
  - shared/hmn@mem2seq
  - _self_

mem2seq:
  memories: one
  hops: 3
