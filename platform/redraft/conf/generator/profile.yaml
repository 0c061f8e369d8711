# Qian et al. 2018: answers a question about the profile by writing outwards from the value.
defaults:
  - shared/generator@profile
  - _self_

profile:
  model: profile
  embedding: 64
  hidden: 128
  cell: gru
  length_penalty: 1.0
  general_share: 0.5     # the first part of training, in which every reply teaches writing from a random word
