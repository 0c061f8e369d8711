"""Trains the profile memory on a build's examples."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

from redraft.building.examples import Example
from redraft.building.generators import MIN_ROWS, run_job, trained_part
from redraft.building.keys import MEMORY
from redraft.conf.schema import Config, MemoryConfig
from redraft.persona.memory import ProfileMemory, query_of
from redraft.slots.usage import Usage
from redraft.storage.weights import with_weights
from redraft.training.data import PairedData
from redraft.training.job import Job, Trainer

_EPOCHS = 4  # it has few weights, which have settled by then


def train_memory(
    examples: Sequence[Example], settings: MemoryConfig, config: Config, trainer: Trainer, minutes: float
) -> ProfileMemory | None:
    trained = trained_part(examples)
    if trained < MIN_ROWS:
        return None
    queries = [query_of(example.situation, example.voice, settings) for example in examples]
    replies = [example.template.words for example in examples]
    used = Usage(
        (e.customer, chain(r, *q.turns, *q.persona)) for e, q, r in zip(examples, queries, replies, strict=True)
    )
    words = [word for word in used.shared_by(config.scrub.min_customers) if not any(map(str.isdigit, word))]
    new_model = partial(ProfileMemory, settings, words)
    data = PairedData(queries, replies, range(trained), range(trained, len(examples)))
    limits = {"minutes": minutes, "max_epochs": min(config.train.max_epochs, _EPOCHS)}
    job = Job(MEMORY, new_model, data, config.train.model_copy(update=limits), config.seed)
    return with_weights(new_model(), run_job(job, trainer).weights)
