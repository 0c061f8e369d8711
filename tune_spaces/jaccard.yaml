# Which pairs of replies the editor trains on.
search:
  generator.editor.min_jaccard: {low: 0.0, high: 0.7, step: 0.1}
  generator.editor.max_jaccard: {low: 0.3, high: 1.0, step: 0.1, above: generator.editor.min_jaccard}
  generator.editor.pool: [10, 30, 100]
