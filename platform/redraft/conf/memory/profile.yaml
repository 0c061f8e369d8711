# Zhang et al. 2018: the ranking profile memory. It retrieves replies beside the index, and scores every candidate.
persona: own           # whose it attends to: none, own, partner or both
width: 64              # of the learned word vectors, beside the pretrained ones
hits: 15               # replies that it adds to the candidates
second_hop: 0.0        # the weight of the replies to the most similar stored messages
keys: 10               # how many of those are read
only_with: null        # persona: trained only if the logs have personas
