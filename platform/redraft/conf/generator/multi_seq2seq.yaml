# Song et al. 2018: reads the conversation and k retrieved replies, and copies from the replies.
defaults:
  - shared/generator@multi_seq2seq
  - _self_

multi_seq2seq:
  model: multi_seq2seq
  cell: gru
  k: 2
  k_in_use: null         # fewer than k, when answering; it needs no new training
  copies: true
