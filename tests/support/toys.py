"""Tiny generators, and toy tasks for them. A task draws one item with its target."""

import random

import numpy as np
import torch

from redraft.conf.compose import compose_config
from redraft.models import registry
from redraft.models.beam import BeamSearch
from redraft.models.items import Cells, Exemplar, Item, ProfileReading, Terms
from redraft.models.registry import new_generator
from redraft.models.vocabulary import PAD, Vocabulary
from redraft.persona.questions import Signals
from redraft.retrieval.situation import Situation
from redraft.text.word_vectors import SIZE

GENERATORS = [name for name in registry.GENERATORS if name != "pretrained"]  # which has its own tests
# Ids 4 to 35 can be written, and 36 to 39 only read. Copies are numbered from 36 too, as in any model.
VOCABULARY = Vocabulary([f" w{n}" for n in range(4, 36)], [f" r{n}" for n in range(4)], speakers=list("abcd"))
COPY = VOCABULARY.output_size
A, B, C, D = range(4, 8), range(8, 12), range(12, 16), range(16, 20)
SIZES = {"embedding": 24, "hidden": 24, "edit_size": 8, "scoring_size": 16, "speaker_size": 8, "dropout": 0.0}


def settings_of(name, **changes):
    config = compose_config([f"generator={name}"]).generator[name]
    return config.model_copy(update={key: size for key, size in SIZES.items() if hasattr(config, key)} | changes)


def make(name, **changes):
    torch.manual_seed(0)
    return new_generator(settings_of(name, **changes), VOCABULARY).eval()


def drawn(task, count, rng):
    return tuple(map(list, zip(*(task(rng) for _ in range(count)), strict=True)))


def train(model, task, steps=80, progress=(0.0, 0.85), size=32):
    rng, optimizer = random.Random(0), torch.optim.Adam(model.parameters(), 0.015, fused=True)
    for now in np.linspace(*progress, steps).tolist():
        optimizer.zero_grad()
        model.train()(*drawn(task, size, rng), now).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
    return model.eval()


@torch.no_grad()
def best(model, items, beam=2, max_length=10):
    return [found[0] if found else None for found in model.write(items, BeamSearch(beam, max_length))]


def decoded(model, items, **search):
    return [hypothesis and hypothesis.tokens for hypothesis in best(model, items, **search)]


def accuracy(model, task):
    items, targets = drawn(task, 100, random.Random(1))
    return np.mean([written == target for written, target in zip(decoded(model, items), targets, strict=True)])


def solves(model, task):
    """True or false only if it is beyond doubt."""
    share = accuracy(model, task)
    assert not 0.6 < share < 0.9, f"{share:.0%} of the replies are right"
    return bool(share >= 0.9)


def situation(message):
    return Situation(message, "", ("", "", message, ""), ("", "", "", ""))


def cells(*pairs):
    """From each cell's bag, and the token that it writes."""
    width = max(len(bag) for bag, _ in pairs)
    bags = [[*bag, *[PAD] * (width - len(bag))] for bag, _ in pairs]
    return Cells(np.array(bags, np.int32), np.array([token for _, token in pairs], np.int32))


# One batch that every generator can read.
NO_PROFILE = ProfileReading(
    [4], [], np.zeros((0, len(Signals._fields)), np.float32), np.zeros((0, SIZE), np.float32), asked=-1
)
ITEMS = [
    Item(
        turns=[[4], [5, 36, 7]],
        terms=Terms([4, 5], [7]),
        prototypes=[Exemplar([6, 7, 8, 9], Terms([5, 10]), 0.9), Exemplar([20], Terms([4], [5]), 0.1)],
        persona=[[21, 22], [23]],
        speakers=(1, 2),
        history=cells(([4, 36], 4), ([5], 0), ([7, 37], 7)),
        facts=cells(([20, 21, 22], 13), ([23], 24)),
        profile=NO_PROFILE,
    ),
    Item(turns=[[], [9]], prototypes=[Exemplar([11])], history=cells(([9], 0)), profile=NO_PROFILE),
    Item(
        turns=[[10, 11], [12]],
        terms=Terms([7]),
        prototypes=[Exemplar([12, 4], Terms([8, 9], [10]))],
        persona=[[25]],
        history=cells(([10], 0), ([12], 0)),
        facts=cells(([15], 15)),
        profile=NO_PROFILE,
    ),
]
TARGETS = [[6, 7, 13], [14], [12, 4, 4, 15, 5]]
