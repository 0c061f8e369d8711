# The sizes of the authors' language-modelling runs.
defaults:
  - neural_editor
  - _self_

neural_editor:
  embedding: 300
  hidden: 256
  layers: 3
  max_words: 10000
  edit_size: 128
  kappa: 15
