# Pandey et al. 2018: writes from the retrieved exchange whose context is most like this one.
defaults:
  - shared/generator@exemplar
  - _self_

exemplar:
  model: exemplar
  k: 3                   # exemplars
  k_in_use: null         # fewer than k, when answering; it needs no new training
  scoring_size: 48       # the width of the encoders of exemplars' contexts and replies
  attends: true          # to the context's words, which the paper does not describe
  weighted_share: 0.125  # of each batch, decoded from all k; the rest is decoded from one
