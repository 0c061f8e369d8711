# How many retrieved replies are ranked, edited and read. Every trial shares the trained models.
fixed:
  retrieve.sure_candidates: 100
  generator.exemplar.k: 5
  generator.multi_seq2seq.k: 4
search:
  retrieve.candidates: {low: 5, high: 100, log: true}
  generate.prototypes: {low: 1, high: 8}
  generator.exemplar.k_in_use: {low: 1, high: 5}
  generator.multi_seq2seq.k_in_use: {low: 1, high: 4}
