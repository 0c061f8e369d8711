# The published sizes, cascaded, and trained inside the band alone.
defaults:
  - skeleton
  - _self_

skeleton:
  embedding: 300
  hidden: 500
  layers: 2
  dropout: 0.3
  max_words: 30000
  integration: cascaded
  unrelated: 0.0
