# After He et al. 2017: predicts each word, copies it from the question, or retrieves it from the facts.
defaults:
  - shared/generator@coreqa
  - _self_

coreqa:
  model: coreqa
  hidden: 96
  cell: gru
  length_penalty: 1.0
  coverage: true
  history_words: 48      # these three as in shared/hmn.yaml
  fact_cells: 160
  masking: 0.1
