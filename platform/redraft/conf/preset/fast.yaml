# @package _global_
# No generator, short lists, and one round for the matcher.
defaults:
  - override /generator: none
  - override /memory: none

matcher: {rounds: 1}
holdout: {max_replies: 3000}
retrieve: {hits: 40, candidates: 16, sure_candidates: 6, common_terms: 3}
