# HMNs-CFO: both memories are context-free.
defaults:
  - shared/hmn@hmn_cfo
  - _self_

hmn_cfo:
  memories: context_free
