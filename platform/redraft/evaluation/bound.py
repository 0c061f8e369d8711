"""The neural editor as a language model: the lower bound of Guu et al. 2018 on a sentence's probability."""

from collections import Counter
from collections.abc import Sequence
from math import log

import torch
from pydantic import BaseModel

from redraft.evaluation.measures import perplexity
from redraft.models.generator import per_target
from redraft.models.items import Item
from redraft.models.neural_editor import NeuralEditor
from redraft.models.vocabulary import Vocabulary
from redraft.progress import track
from redraft.slots.template import Template
from redraft.training.neighbours import MinHashNeighbours

_EDITOR_SHARE = 0.3  # of the mixture; the plain model covers the sentences that have no neighbour


class Bound(BaseModel):
    perplexity: float  # at most
    language_model_perplexity: float
    with_neighbours: float  # percent of the sentences


@torch.inference_mode()
def perplexity_bound(
    model: NeuralEditor, vocabulary: Vocabulary, stored: Sequence[Template], sentences: Sequence[Template]
) -> Bound:
    """Prototypes are drawn uniformly from `stored`, and only a sentence's neighbours among them are summed over."""
    counts = Counter(stored)
    prototypes = list(counts)
    neighbours_of = MinHashNeighbours(prototypes, model.config.min_jaccard)
    mixed, plain, covered = [], [], 0
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        for sentence in track(sentences, "Bounding perplexity"):
            target = vocabulary.encode_reply(sentence.pieces)
            alone = -per_target(model.language_model.surprisal([Item()], [target]), [target])
            terms = alone + log(1 - _EDITOR_SHARE)
            if near := [prototypes[row] for row in neighbours_of(sentence, model.config.pool)]:
                bounds = model.elbo([vocabulary.encode_reply(one.pieces) for one in near], [target] * len(near))
                priors = torch.tensor([_EDITOR_SHARE * counts[one] / len(stored) for one in near]).log()
                terms, covered = torch.cat([terms, bounds + priors]), covered + 1
            mixed.append((-float(terms.logsumexp(dim=0)), len(target) + 1))
            plain.append((-float(alone), len(target) + 1))
    return Bound(
        perplexity=round(perplexity(mixed).value, 2),
        language_model_perplexity=round(perplexity(plain).value, 2),
        with_neighbours=round(100 * covered / len(sentences), 1),
    )
