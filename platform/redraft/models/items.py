"""What a generator is given: one conversation, as ids."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from redraft.slots.template import Slot
from redraft.text.values import Value


class Terms(NamedTuple):
    """A context as the index keeps it: distinct terms, sorted."""

    last: Sequence[int] = ()
    earlier: Sequence[int] = ()

    def without(self, other: "Terms") -> list[int]:
        return sorted({*self.last, *self.earlier}.difference(other.last, other.earlier))


class Exemplar(NamedTuple):
    """A prototype: a past reply, and the context that it had."""

    reply: Sequence[int]
    terms: Terms = Terms()
    merit: float = 0.0  # its likeness to the logged reply, for models that learn to choose among prototypes


class Cells(NamedTuple):
    """A memory of raw text. Each cell is a padded bag of ids, and writes one token when it is pointed at."""

    bags_sf: NDArray[np.int32] = np.zeros((0, 1), np.int32)
    emits_s: NDArray[np.int32] = np.zeros(0, np.int32)


class Copy(NamedTuple):
    """What a token past the vocabulary's end stands for: a word, or a value with the slot that it fills."""

    text: str
    value: Value | None = None
    slot: Slot | None = None


class ProfileReading(NamedTuple):
    question: Sequence[int]
    keys: Sequence[int]
    signals_ks: NDArray[np.float32]  # how much the question looks like one about each entry
    values_kd: NDArray[np.float32]  # pretrained vectors
    asked: int | None = None  # in training: the entry that was asked for, -1 for none, or None if that is unclear
    stated: tuple[int, int, int] | None = None  # and the entry that the reply states, with its start and end there


class Item(NamedTuple):
    turns: Sequence[Sequence[int]] = ()
    terms: Terms = Terms()
    prototypes: Sequence[Exemplar] = ()
    persona: Sequence[Sequence[int]] = ()
    fields: Sequence[int] = ()  # of the facts, those that nobody has stated yet
    speakers: tuple[int, int] = (0, 0)  # who answers, and whom; 0 is anyone unknown
    history: Cells = Cells()
    facts: Cells = Cells()
    copies: Sequence[Copy] = ()
    profile: ProfileReading | None = None

    @property
    def context(self) -> list[int]:
        return list(chain.from_iterable(self.turns))

    @property
    def source(self) -> list[int]:
        """The context, with the persona in front."""
        return list(chain(*self.persona, *self.turns))


Targets = Sequence[Sequence[int]]
