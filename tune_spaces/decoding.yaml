# The beam search. Every trial shares the trained models.
search:
  generate.beam: {low: 1, high: 8}
  generator.*.length_penalty: {low: 0.4, high: 2.0, step: 0.2}
