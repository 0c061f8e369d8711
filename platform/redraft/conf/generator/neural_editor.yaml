# Guu et al. 2018: varies a sentence along a random edit vector. It reads no conversation.
defaults:
  - shared/generator@neural_editor
  - _self_

neural_editor:
  model: neural_editor
  edit_size: 64
  kappa: 25              # how tightly a training edit follows the true one; 0 tells nothing of its direction
  norm_noise: 1.0
  max_norm: 10.0
  min_jaccard: 0.5       # neighbours are more alike than this
  pool: 20               # the nearest of them are used
  identity: 0.1          # share of training pairs that change nothing
