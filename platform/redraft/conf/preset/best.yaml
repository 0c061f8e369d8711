# @package _global_
# A pretrained sentence encoder, a wider matcher and long lists. The build downloads the encoder.
defaults:
  - override /encoder: minilm

matcher: {width: 160, hidden: 640, bottleneck: 320}
retrieve: {hits: 150, sure_candidates: 40, common_terms: 12}
