"""The profile memory as a retriever, over the stored pairs. With a second hop it is the key-value profile memory."""

from collections.abc import Collection, Sequence
from copy import copy

import numpy as np
import torch

from redraft.conversations.voice import Voice
from redraft.persona.memory import ProfileMemory, query_of
from redraft.retrieval.pairs import Pair
from redraft.retrieval.situation import Situation
from redraft.text.word_vectors import Vectors, unit

MAX_PAIRS = 50_000  # the newest; each request is compared with all of them


class Recall:
    def __init__(self, memory: ProfileMemory, pairs: Sequence[Pair]) -> None:
        self.memory, self._config, pairs = memory, memory.config, pairs[:MAX_PAIRS]
        self._replies = memory.reply_vectors([pair.reply_terms.split() for pair in pairs])
        self._keys = None
        if self._config.second_hop:
            self._keys = memory.reply_vectors([pair.last.split() for pair in pairs], answering=False)
        self._rows = {pair.id: row for row, pair in enumerate(pairs)}
        self._tags = {tags: number for number, tags in enumerate({pair.tags: None for pair in pairs})}
        self._tags_of = np.array([self._tags[pair.tags] for pair in pairs])

    def giving(self, hits: int) -> "Recall":
        changed = copy(self)
        changed._config = self._config.model_copy(update={"hits": hits})
        return changed

    @torch.inference_mode()
    def __call__(
        self, situation: Situation, voice: Voice, tags: Sequence[str], left_out: Collection[str]
    ) -> tuple[Vectors, list[int]]:
        """The vector that fitting replies lie near, and the rows of the nearest pairs that have all of `tags`."""
        query = self.memory.queries([query_of(situation, voice, self._config)])[0].numpy()
        allowed = np.array([set(own.split()).issuperset(tags) for own in self._tags])[self._tags_of]
        allowed[[self._rows[name] for name in left_out if name in self._rows]] = False
        if self._keys is not None:  # the replies to like messages, with the same weights as the first hop
            cosines = self._keys @ query
            nearest = _best(cosines, allowed, self._config.keys)
            query = query + self._config.second_hop * unit(np.exp(cosines[nearest]) @ self._replies[nearest])
        return query, _best(self._replies @ query, allowed, self._config.hits)


def _best(scores: Vectors, allowed: np.ndarray, count: int) -> list[int]:
    rows = np.flatnonzero(allowed)
    if count < len(rows):
        rows = rows[np.argpartition(-scores[rows], count)[:count]]
    return list(rows[np.argsort(-scores[rows], kind="stable")].tolist())
