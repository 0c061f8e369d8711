# @package _global_
# An edit of the reply that the matcher puts first among BM25's 20.
retrieve: {query_words: 0, common_terms: 40, sure_candidates: 40, hits: 20, order: matcher}
generate: {prototypes: 1}
rank: {retrieved: false, rerank: false}
