"""A metric as numbers for each turn and a way to reduce their sums, which is what a bootstrap needs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

RESAMPLES = 500


class Measure(NamedTuple):
    by_turn: Floats  # [turns, statistics]
    reduce: Callable[[Floats], float]

    @property
    def value(self) -> float:
        return self.reduce(self.by_turn.sum(axis=0))


def ratio(parts: ArrayLike, wholes: ArrayLike) -> Measure:
    """As a percentage."""
    return Measure(np.column_stack([parts, wholes]).astype(float), lambda sums: 100 * sums[0] / (sums[1] or 1))


def mean(shares: Sequence[float | None]) -> Measure:
    """As a percentage, over the turns that have a share."""
    return ratio([share or 0 for share in shares], [share is not None for share in shares])


def perplexity(surprisals: Sequence[tuple[float, int]]) -> Measure:
    """From each turn's negative log-likelihood and its number of tokens."""
    return Measure(np.array(surprisals, float).reshape(-1, 2), lambda sums: float(np.exp(sums[0] / (sums[1] or 1))))


class Bootstrap:
    """Resamples conversations, since the turns of one are not independent."""

    def __init__(self, conversations: Sequence[int]) -> None:
        distinct, places = np.unique(conversations, return_inverse=True)
        draws = np.random.default_rng(0).multinomial(
            len(distinct), np.full(len(distinct), 1 / len(distinct)), RESAMPLES
        )
        self._weights = draws[:, places].astype(float)  # [resamples, turns]

    def interval(self, measure: Measure) -> tuple[float, float]:
        """Of 95%."""
        low, high = np.percentile([measure.reduce(sums) for sums in self._weights @ measure.by_turn], [2.5, 97.5])
        return float(low), float(high)
