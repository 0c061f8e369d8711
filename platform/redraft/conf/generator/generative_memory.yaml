# Zhang et al. 2018: the decoder attends to the persona's sentences.
defaults:
  - shared/generator@generative_memory
  - _self_

generative_memory:
  model: generative_memory
  persona: own           # none, own, partner or both
