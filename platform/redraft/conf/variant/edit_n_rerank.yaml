# @package _global_
# The ranker's choice among edits of BM25's first 20.
retrieve: {query_words: 0, common_terms: 40, hits: 20, order: search}
generate: {prototypes: 20}
rank: {retrieved: false, rerank: true}
