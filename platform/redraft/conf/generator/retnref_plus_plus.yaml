# RetNRef++: as RetNRef+, and a near copy gives way to the retrieved reply.
defaults:
  - shared/retnref@retnref_plus_plus
  - _self_

retnref_plus_plus:
  persona: none
  restore_above: 0.6
