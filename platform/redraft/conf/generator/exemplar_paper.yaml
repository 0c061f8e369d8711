# The sizes published for Ubuntu.
defaults:
  - exemplar
  - _self_

exemplar:
  embedding: 600
  hidden: 1200
  scoring_size: 1200
  length_penalty: 1.0
  k: 5
  max_words: 30000
  attends: false
  weighted_share: 1.0
