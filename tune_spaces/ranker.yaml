# The boosted trees. Every trial shares the trained models and their candidates.
search:
  rank.trees: {low: 50, high: 600, step: 50}
  rank.depth: {low: 2, high: 8}
  rank.learning_rate: {low: 0.01, high: 0.3, log: true}
