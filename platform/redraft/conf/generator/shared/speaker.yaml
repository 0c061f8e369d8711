defaults:
  - generator@_here_
  - _self_

model: speaker
speaker_size: 32
addressee: false
anonymous: 0.15        # share of training in which the speaker is hidden, to learn a voice for unknown ones
