# The published sizes.
defaults:
  - multi_seq2seq
  - _self_

multi_seq2seq:
  embedding: 620
  hidden: 1000
  max_words: 30000
