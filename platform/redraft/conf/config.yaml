defaults:
  - _self_
  - index: embedded
  - generator: auto
  - memory: auto
  - encoder: none
  - preset: default
  - variant: ensemble

seed: 0

scrub:
  min_customers: 3       # sentences, words and fields that fewer customers got or used are not stored
  constant_customers: 5  # a value is the team's own once this many got it in the same place, and hardly any got another
  public_logs: false     # true keeps every sentence; only for logs with nothing private in them, such as a research corpus

corpus:
  max_replies: 120000    # models learn from this many, the newest; logs with more are slotted and indexed in shards

holdout:                 # conversations kept from the matcher and the generators, to train and test the ranker
  share: 0.3
  max_replies: 4500

matcher:
  reply_words: 3000      # the commonest words of replies, which it predicts
  width: 96
  hidden: 384
  bottleneck: 192
  epochs: 4
  rounds: 3              # the most; a round of those epochs that was still gaining at its end is followed by another

retrieve:
  hits: 100              # asked of the index
  candidates: 40         # distinct replies among those that go on to be ranked
  sure_candidates: 12    # as many, from half the hits, where the matcher is sure of the reply's words
  common_terms: 4        # the most context words in a query that many customers use; they cost much and say little
  query_words: 24        # predicted reply words added to the query; 0 is plain BM25
  facts: 8               # the most records that a request gets from the knowledge base
  order: matcher         # which prototypes generators get first: the best of the matcher, the search or the memory

generate:
  prototypes: 1          # the best retrieved replies, which each editor rewrites
  beam: 3

train:
  minutes: 5             # for all generators and the memory together
  max_epochs: 30
  batch_size: 64         # over all workers together
  learning_rate: 0.003
  patience: 3            # validations without a gain before stopping early
  device: auto           # cpu, cuda, or auto for CUDA where there is one
  mixed_precision: true  # on a GPU
  workers: 1             # for each model; each has a GPU of its own where GPUs are used
  ray: true              # false does everything in this process

rank:
  retrieved: true        # whether retrieved replies compete with generated ones
  rerank: true           # false keeps the order in which candidates came
  trees: 250
  depth: 5
  learning_rate: 0.05
  close_f1: 0.5          # confidence is the probability of at least this IDF-weighted F1, with no wrong value
  variety: 0.6           # in open chat, blandness is penalised until distinct-2 is this share of the logs'
  negatives: retrieved   # sampled trains it as Song et al. do: true replies against random ones, on their six features

answer:
  threshold: 0.5         # the confidence below which it abstains
  suggestions: 3
  escalate: {}           # further topics for a person, each a list of example messages
  speaker: null          # these four are for conversations that name no speaker, persona or profile of their own
  persona: []
  partner_persona: []
  profile: {}
