"""Minimum error rate training (Och 2003): the weights under which the N-best lists' winners have the best BLEU."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from redraft.text.bleu import bleu, bleu_statistics

Floats = NDArray[np.float64]

_RESTARTS, _ROUNDS = 4, 4
_ENOUGH_MATCHES = 20


class NBest(NamedTuple):
    features: Floats  # [hypotheses, features]; the first has a weight of one
    hypotheses: Sequence[Sequence[str]]
    reference: Sequence[str]


def tune_weights(lists: Sequence[NBest], seed: int) -> list[float]:
    """The weights of all features but the first, found one at a time by exact line search."""
    if not lists:
        return []
    statistics = [np.array([bleu_statistics(one, n_best.reference) for one in n_best.hypotheses]) for n_best in lists]
    # In open chat hardly a long n-gram matches, and BLEU-4 would be tuned to the luck of one or two.
    matches = np.sum([counts[0, :4] for counts in statistics], axis=0)
    order = max(1, int(np.count_nonzero(matches >= _ENOUGH_MATCHES)))
    size, rng, results = lists[0].features.shape[1], np.random.default_rng(seed), []
    for restart in range(_RESTARTS):
        weights, score = np.array([1, *rng.uniform(0, bool(restart), size - 1)]), 0.0
        for feature in [*range(1, size)] * _ROUNDS:
            weights[feature] = 0
            lines = [(n_best.features @ weights, n_best.features[:, feature]) for n_best in lists]
            score, weights[feature] = _line_search(lines, statistics, order)
        results.append((score, weights[1:].tolist()))
    return list(max(results, key=lambda result: result[0])[1])


def _line_search(
    lines: Sequence[tuple[Floats, Floats]], statistics: Sequence[Floats], order: int
) -> tuple[float, float]:
    """The best BLEU over all positive weights, and the middle of the interval that has it."""
    total, changes = np.zeros_like(statistics[0][0]), []
    for (intercepts, slopes), counts in zip(lines, statistics, strict=True):
        (_, winner), *later = _upper_envelope(intercepts, slopes)
        total += counts[winner]
        for start, successor in later:
            changes.append((start, counts[successor] - counts[winner]))
            winner = successor
    changes.sort(key=lambda change: change[0])
    edges = [0.0, *(start for start, _ in changes)]
    edges.append(edges[-1] + 1)
    totals = np.cumsum([total, *(change for _, change in changes)], axis=0)
    scores = [bleu(row, order, smooth=True) if edges[n] < edges[n + 1] else -1 for n, row in enumerate(totals)]
    best = int(np.argmax(scores))
    return scores[best], (edges[best] + edges[best + 1]) / 2


def _upper_envelope(intercepts: Floats, slopes: Floats) -> Iterator[tuple[float, int]]:
    """From zero upwards: each weight at which the winner changes, and the new winner."""
    start, winner = 0.0, int(np.argmax(intercepts))
    while True:
        yield start, winner
        steeper = np.flatnonzero(slopes > slopes[winner])
        if not len(steeper):
            return
        crossings = (intercepts[winner] - intercepts[steeper]) / (slopes[steeper] - slopes[winner])
        start, winner = max(float(crossings.min()), start), int(steeper[crossings.argmin()])
