# The attention baseline, which retrieves nothing.
defaults:
  - shared/generator@seq2seq
  - _self_

seq2seq:
  model: seq2seq
  persona: none          # whose persona goes in front of the conversation: none, own, partner or both
