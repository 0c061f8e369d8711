"""Finds replies that are like each other: by BM25 within a Jaccard band, or by MinHash."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from redraft.batching import batches
from redraft.models.settings import BandSettings
from redraft.progress import track
from redraft.retrieval.embedded import EmbeddedIndex
from redraft.retrieval.index import Documents, Query
from redraft.slots.template import Template
from redraft.text.overlap import jaccard

_PERMUTATIONS = 64
_MOST_COMPARED = 200  # of a bucket's members; stock replies share buckets with thousands


class Neighbours(NamedTuple):
    """For each reply, its best matches in order [replies, pool]. Where there are too few, Jaccard is -1."""

    rows: NDArray[np.int32]
    jaccards: NDArray[np.float64]

    @classmethod
    def joined(cls, parts: Iterable["Neighbours"]) -> "Neighbours":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def in_band(self, config: BandSettings) -> list[list[int]]:
        rows, jaccards = self.rows[:, : config.pool], self.jaccards[:, : config.pool]
        inside = (config.min_jaccard <= jaccards) & (jaccards <= config.max_jaccard)
        return [found[kept].tolist() for found, kept in zip(rows, inside, strict=True)]


def mine_neighbours(replies: Sequence[str], pool: int, wanted: Sequence[int]) -> Neighbours:
    """Of the `wanted` rows among distinct replies, each of which is its space-separated words."""
    words, blank = [frozenset(reply.split()) for reply in replies], [""] * len(replies)
    index = EmbeddedIndex(Documents(context=blank, reply=replies, tags=blank))
    found = Neighbours(np.zeros((len(wanted), pool), np.int32), np.full((len(wanted), pool), -1.0))
    for batch in batches(enumerate(track(wanted, "Mining prototypes"))):
        hits = index.search([Query(pool + 1, reply=dict.fromkeys(replies[row].split(), 1.0)) for _, row in batch])
        for (place, row), near in zip(batch, hits, strict=True):
            others = [hit.row for hit in near if hit.row != row][:pool]
            found.rows[place, : len(others)] = others
            found.jaccards[place, : len(others)] = [jaccard(words[row], words[other]) for other in others]
    return found


class MinHashNeighbours:
    """Locality-sensitive hashing proposes neighbours, and their exact Jaccard similarity decides."""

    def __init__(self, templates: Sequence[Template], min_jaccard: float) -> None:
        from datasketch import MinHash, MinHashLSH  # slow to import

        self._min_jaccard, self._words = min_jaccard, [frozenset(template.words) for template in templates]
        self._empty = MinHash(_PERMUTATIONS)
        self._buckets = MinHashLSH(min(min_jaccard, 0.9), _PERMUTATIONS)
        for row, words in enumerate(track(self._words, "Hashing replies")):
            self._buckets.insert(row, self._signature(words), check_duplication=False)

    def __call__(self, template: Template, most: int) -> list[int]:
        """Nearest first."""
        words = frozenset(template.words)
        proposed = sorted(self._buckets.query(self._signature(words)))
        sample = proposed[:: len(proposed) // _MOST_COMPARED + 1]
        likeness = {row: jaccard(words, self._words[row]) for row in sample}
        return sorted((row for row in sample if likeness[row] > self._min_jaccard), key=lambda r: -likeness[r])[:most]

    def _signature(self, words: frozenset[str]) -> object:
        signature = self._empty.copy()
        signature.update_batch([word.encode() for word in words] or [b""])
        return signature
