"""What a generator is trained on."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from redraft.conf.schema import GeneratorConfig
from redraft.models.items import Exemplar, Item
from redraft.models.registry import GENERATORS
from redraft.models.views import Prompt, view_of
from redraft.models.vocabulary import Vocabulary, as_piece, speaker_digest
from redraft.slots.replies import Reply
from redraft.slots.usage import Usage
from redraft.training.supplies import Supply

# Sorting saves padding. But where replies are few and stock, replies of one length are one reply, and teach little.
_BATCHES_SORTED_TOGETHER = 50
_DISTINCT_REPLIES_A_SORTED_BATCH = 500


class Lesson(NamedTuple):
    customer: str
    prompt: Prompt
    reply: Reply


@dataclass(frozen=True)
class TrainingData:
    items: Sequence[Item]
    targets: Sequence[Sequence[int]]
    training: Sequence[int]
    validation: Sequence[int]
    supply: Supply | None = None

    def batches(self, rows: Sequence[int], size: int, seed: int) -> Iterator[tuple[list[Item], list[Sequence[int]]]]:
        """One pass over `rows`, each with newly drawn prototypes, batched by length to save on padding."""
        rng = random.Random(seed)
        order = rng.sample(rows, len(rows))
        distinct = len({tuple(self.targets[row]) for row in rows})
        span = size * min(1 + distinct // _DISTINCT_REPLIES_A_SORTED_BATCH, _BATCHES_SORTED_TOGETHER)
        for start in range(0, len(order), span):
            chunk = order[start : start + span]
            drawn = sorted(((self._item(row, rng), self.targets[row]) for row in chunk), key=_lengths)
            for first in rng.sample(range(0, len(drawn), size), k=-(-len(drawn) // size)):
                batch = drawn[first : first + size]
                yield [item for item, _ in batch], [target for _, target in batch]

    def _item(self, row: int, rng: random.Random) -> Item:
        if self.supply is None:
            return self.items[row]
        drawn = self.supply.draw(row, rng)
        return self.items[row]._replace(
            prototypes=[Exemplar(self.targets[n], self.items[n].terms, m) for n, m in drawn]
        )


@dataclass(frozen=True)
class PairedData:
    """For a model that learns to tell each item's target from the others in its batch, so batches are not sorted."""

    items: Sequence[Any]
    targets: Sequence[Any]
    training: Sequence[int]
    validation: Sequence[int]

    def batches(self, rows: Sequence[int], size: int, seed: int) -> Iterator[tuple[list[Any], list[Any]]]:
        order = random.Random(seed).sample(rows, len(rows))
        for start in range(0, len(order), size):
            batch = order[start : start + size]
            yield [self.items[row] for row in batch], [self.targets[row] for row in batch]


def _lengths(example: tuple[Item, Sequence[int]]) -> tuple[int, int]:
    item, target = example
    source = sum(map(len, item.turns)) + len(item.history.emits_s) // 2 + len(item.facts.emits_s) // 8
    return source // 12, max([len(target), *(len(prototype.reply) for prototype in item.prototypes[:1])])


def learn_vocabulary(lessons: Iterable[Lesson], config: GeneratorConfig, min_customers: int) -> Vocabulary:
    view = view_of(config, Vocabulary([], []))
    written, read, speakers = Usage[str](), Usage[str](), Usage[str]()
    for customer, prompt, reply in lessons:
        written.add(customer, view.pieces_written(reply))
        read.add(customer, view.terms_read(prompt))
        speaker, addressee = prompt.voice.speaker, prompt.voice.addressee
        if speaker and GENERATORS[config.model].knows_speakers:  # each is counted by the people that they spoke with
            speakers.add(customer, [speaker_digest(speaker)])
            speakers.add(speaker.strip().casefold(), [speaker_digest(addressee)] if addressee else [])
    return Vocabulary(
        list(written.shared_by(min_customers))[: config.max_words],
        [*map(as_piece, read.shared_by(min_customers))][: config.max_words],
        list(speakers.shared_by(min_customers)),
    )
