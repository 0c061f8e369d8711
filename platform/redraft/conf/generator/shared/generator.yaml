# What every generator has. Each one's own file changes some of these.
embedding: 96
hidden: 160
layers: 1
cell: lstm             # or gru
dropout: 0.1
max_words: 8000
max_length: 60         # longer replies are retrieved, never written
message_terms: 28      # how much of the end of the last message is read, up to 200
length_penalty: 1.4    # hypotheses are ordered by log-probability over length to this power
mmi: 0                 # the size of an N-best list to rerank with a reverse model; 0 trains none
only_with: null        # facts, persona or profile: trained only if the logs have that, and served only if it gains
