# Lin et al. 2019: Heterogeneous Memory Networks, which copy from the conversation and from its facts.
defaults:
  - shared/hmn@hmn
