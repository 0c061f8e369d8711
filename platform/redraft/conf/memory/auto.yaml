defaults:
  - key_value
  - _self_

only_with: persona
