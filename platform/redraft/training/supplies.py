"""Ways to draw a training example's prototypes. Examples are known by their rows."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

Drawn = list[tuple[int, float]]  # rows, each with its likeness to the logged reply where that is known


class Supply(Protocol):
    def serves(self, row: int) -> bool: ...
    def draw(self, row: int, rng: random.Random) -> Drawn: ...


@dataclass(frozen=True)
class NearReplies:
    """One example whose reply is near this one's; or now and then any, or the example itself."""

    reply_of: Sequence[int]  # by row
    neighbours: Sequence[Sequence[int]]  # by reply
    rows_of: Sequence[Sequence[int]]  # by reply; training rows only
    training: Sequence[int]
    unrelated: float = 0.0
    identity: float = 0.0

    def serves(self, row: int) -> bool:
        return bool(self.unrelated or self.identity or self.neighbours[self.reply_of[row]])

    def draw(self, row: int, rng: random.Random) -> Drawn:
        near, chance = self.neighbours[self.reply_of[row]], rng.random()
        if near and chance >= self.unrelated + self.identity:
            return [(rng.choice(self.rows_of[rng.choice(near)]), 0.0)]
        return [(row if self.identity else rng.choice(self.training), 0.0)]


@dataclass(frozen=True)
class FirstRetrieved:
    retrieved: Sequence[Sequence[int]]

    def serves(self, row: int) -> bool:
        return bool(self.retrieved[row])

    def draw(self, row: int, rng: random.Random) -> Drawn:
        return [(other, 0.0) for other in self.retrieved[row]]


@dataclass(frozen=True)
class Guided(FirstRetrieved):
    """Each row has the retriever's first reply, and then the one nearest to the logged reply."""

    unguided: float

    def draw(self, row: int, rng: random.Random) -> Drawn:
        return [(self.retrieved[row][0 if rng.random() < self.unguided else -1], 0.0)]


@dataclass(frozen=True)
class BestAndRivals(FirstRetrieved):
    merits: Sequence[Sequence[float]]
    rivals: int

    def draw(self, row: int, rng: random.Random) -> Drawn:
        scored = list(zip(self.retrieved[row], self.merits[row], strict=True))
        best = scored.pop(max(range(len(scored)), key=self.merits[row].__getitem__))
        return [best, *rng.sample(scored, min(self.rivals, len(scored)))]
