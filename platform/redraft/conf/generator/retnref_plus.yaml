# RetNRef+: no persona in the source, so that the retrieved reply gets more attention.
defaults:
  - shared/retnref@retnref_plus
  - _self_

retnref_plus:
  persona: none
