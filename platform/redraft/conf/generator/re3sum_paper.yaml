# The published sizes. Every template is ranked in training, and the best is rewritten.
defaults:
  - re3sum
  - _self_

re3sum:
  embedding: 500
  hidden: 500
  layers: 2
  dropout: 0.3
  max_words: 50000
  length_penalty: 1.0
  rivals: 29
  unguided: 0.0
