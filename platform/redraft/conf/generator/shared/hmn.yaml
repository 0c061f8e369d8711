defaults:
  - generator@_here_
  - _self_

model: hmn
embedding: 64
hidden: 64
cell: gru
length_penalty: 1.0
hops: 2
memories: heterogeneous  # or context_free, or one for history and facts together
history_words: 96        # the last ones
fact_cells: 160          # values, from the records that bear most on the conversation
masking: 0.2             # share of copyable words hidden in training
