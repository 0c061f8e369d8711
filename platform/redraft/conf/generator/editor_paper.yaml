# Wu et al. 2019, at the published sizes. The conversation reaches it only through the edit vector.
defaults:
  - editor
  - _self_

editor:
  embedding: 512
  hidden: 1024
  edit_size: 512
  reads_context: false
  max_words: 30000
  unrelated: 0.0
