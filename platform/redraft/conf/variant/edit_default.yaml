# @package _global_
# An edit of BM25's first reply.
retrieve: {query_words: 0, common_terms: 40, hits: 1, order: search}
generate: {prototypes: 1}
rank: {retrieved: false, rerank: false}
