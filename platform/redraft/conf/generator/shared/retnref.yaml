defaults:
  - generator@_here_
  - _self_

model: retnref
persona: own           # whose goes in front of the conversation: none, own, partner or both
restore_above: 1.0     # an output with a larger share of the retrieved reply's tokens gives way to it
pool: 100              # in training, it reads the one of these that is nearest to the logged reply
unguided: 0.75         # or, this often, the retriever's first, as it will in use
