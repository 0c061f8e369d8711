# Li et al. 2016: the decoder reads its speaker's vector at every step.
defaults:
  - shared/speaker@speaker
