# Li et al. 2016: the decoder reads a vector made from who speaks and who is spoken to.
defaults:
  - shared/speaker@speaker_addressee
  - _self_

speaker_addressee:
  addressee: true
