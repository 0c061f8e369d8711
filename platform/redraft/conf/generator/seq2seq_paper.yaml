# The baseline of Wu et al. 2019, at its published sizes.
defaults:
  - seq2seq
  - _self_

seq2seq:
  embedding: 512
  hidden: 1024
  cell: gru
  max_words: 30000
