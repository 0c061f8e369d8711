# @package _global_
# Song et al. 2018: BM25's first two replies and one written from them, ordered by a classifier of true pairs.
defaults:
  - override /generator: multi_seq2seq
  - override /memory: none

retrieve: {query_words: 0, common_terms: 40, hits: 10, candidates: 2, order: search}
generate: {prototypes: 1}
rank: {negatives: sampled}
