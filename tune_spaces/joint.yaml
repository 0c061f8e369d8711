# Every other space at once. It wants many trials.
include: [jaccard, k, ranker, decoding, persona]
