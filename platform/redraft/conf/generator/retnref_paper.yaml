# Two layers, and always guided in training. The widths are those of seq2seq_paper.
defaults:
  - retnref
  - _self_

retnref:
  embedding: 512
  hidden: 1024
  layers: 2
  max_words: 30000
  unguided: 0.0
