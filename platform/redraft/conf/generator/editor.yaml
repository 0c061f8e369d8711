# Wu et al. 2019: rewrites a prototype, given how its context differs from this one.
defaults:
  - shared/generator@editor
  - _self_

editor:
  model: editor
  embedding: 128
  hidden: 256
  cell: gru
  length_penalty: 1.0
  edit_size: 64          # 0 leaves the edit vector out
  reads_context: true    # also attend to the conversation
  pool: 30               # replies retrieved for each training reply
  min_jaccard: 0.3
  max_jaccard: 0.7
  unrelated: 0.25        # share of training prototypes drawn at random, so that a poor one is not trusted
