# The editor, and the decoders that the logs call for.
defaults:
  - editor
  - hmn
  - generative_memory
  - profile
  - _self_

hmn: {only_with: facts}
generative_memory: {only_with: persona}
profile: {only_with: profile}
