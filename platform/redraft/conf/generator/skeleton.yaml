# Cai et al. 2019: blanks what does not fit in a prototype, and writes from the rest.
defaults:
  - shared/generator@skeleton
  - _self_

skeleton:
  model: skeleton
  integration: joint     # or cascaded, with a critic and policy gradient; or whole, which blanks nothing
  policy_share: 0.1      # the last part of a cascaded model's training, which follows the critic
  pool: 30               # these four as for the editor
  min_jaccard: 0.3
  max_jaccard: 0.7
  unrelated: 0.6
