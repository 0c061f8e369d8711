# Weston et al. 2018: a seq2seq model that reads a retrieved reply after the conversation.
defaults:
  - shared/retnref@retnref
