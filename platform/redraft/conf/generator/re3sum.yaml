# Cao et al. 2018: chooses a template among the retrieved replies, and rewrites it.
defaults:
  - shared/generator@re3sum
  - _self_

re3sum:
  model: re3sum
  message_terms: 60
  k: 30                  # templates to choose among
  k_in_use: null         # fewer than k, when answering; it needs no new training
  rivals: 2              # of those, ranked in each training step beside the best
  joint: true            # false is the pipeline, whose ranker has an encoder of its own
  unguided: 0.85         # share of training in which the ranker's choice among the rivals is rewritten, not the best
