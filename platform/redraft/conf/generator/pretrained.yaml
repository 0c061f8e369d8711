# A Hugging Face encoder-decoder, fine-tuned to rewrite a prototype. Its sizes are its own, and not the shared file's.
defaults:
  - shared/generator@pretrained
  - _self_

pretrained:
  model: pretrained
  name: google/flan-t5-small  # or a folder
  persona: own
  learning_rate: 0.0005       # these two take the place of train's
  batch_size: 8
  pool: 30                    # these four are as the editor's
  min_jaccard: 0.3
  max_jaccard: 0.7
  unrelated: 0.25
