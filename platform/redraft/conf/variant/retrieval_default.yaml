# @package _global_
# BM25's first reply.
retrieve: {query_words: 0, common_terms: 40, hits: 1, order: search}
generate: {prototypes: 0}
rank: {retrieved: true, rerank: false}
