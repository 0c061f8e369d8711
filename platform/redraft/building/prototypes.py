"""Finds the prototypes that generators train on. What several of them need is found once."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from redraft.batching import batches
from redraft.building.examples import Example
from redraft.conf.schema import GeneratorConfig
from redraft.models.settings import BandSettings, GuidedSettings, NeighbourSettings, TemplateSettings, TopSettings
from redraft.progress import track
from redraft.retrieval.search import Ask, Search
from redraft.slots.template import Template
from redraft.text.overlap import set_f1
from redraft.training.neighbours import MinHashNeighbours, Neighbours, mine_neighbours
from redraft.training.supplies import BestAndRivals, FirstRetrieved, Guided, NearReplies, Supply

_OWN_HITS = 4  # asked for on top, since an example's own conversation is found first and left out

Miner = Callable[[list[Template], int], Neighbours]  # from distinct replies and the size of the pool


@dataclass
class Findings:
    neighbours: dict[int, Neighbours] = field(default_factory=dict)  # by the size of the pool
    retrieved: list[list[int]] = field(default_factory=list)  # rows, by row
    retrieved_size: int = 0


def mine_here(replies: list[Template], pool: int) -> Neighbours:
    return mine_neighbours([reply.indexed for reply in replies], pool, range(len(replies)))


def distinct_replies(examples: Sequence[Example]) -> list[Template]:
    return list(dict.fromkeys(example.template for example in examples))


class PrototypeFinder:
    def __init__(self, examples: Sequence[Example], trained: int, search: Search, mine: Miner = mine_here) -> None:
        """Only the first `trained` examples can be prototypes."""
        self._examples, self._trained, self._search, self._mine = examples, trained, search, mine
        self._replies = distinct_replies(examples)
        places = {reply: place for place, reply in enumerate(self._replies)}
        self._reply_of = [places[example.template] for example in examples]
        self.found = Findings()

    def supply(self, config: GeneratorConfig) -> Supply | None:
        fits = [len(example.template.pieces) <= config.max_length for example in self._examples]
        if isinstance(config, BandSettings):
            if config.pool not in self.found.neighbours:
                self.found.neighbours[config.pool] = self._mine(self._replies, config.pool)
            in_band = self.found.neighbours[config.pool].in_band(config)
            return replace(self._near(in_band, fits), unrelated=config.unrelated)
        if isinstance(config, NeighbourSettings):
            near = MinHashNeighbours(self._replies, config.min_jaccard)
            found = enumerate(near(reply, config.pool + 1) for reply in track(self._replies, "Finding neighbours"))
            others = [[other for other in neighbours if other != own] for own, neighbours in found]
            return replace(self._near(others, fits), identity=config.identity)
        if not isinstance(config, GuidedSettings | TopSettings):
            return None
        size = config.pool if isinstance(config, GuidedSettings) else config.k
        retrieved = [[other for other in found[:size] if fits[other]] for found in self.retrieved(size)]
        if isinstance(config, GuidedSettings):
            return Guided(self._first_and_nearest(retrieved), config.unguided)
        if isinstance(config, TemplateSettings):
            return BestAndRivals(retrieved, self._rouge(retrieved), config.rivals)
        return FirstRetrieved(retrieved)

    def retrieved(self, size: int) -> list[list[int]]:
        """For each example, at least its first `size` replies, as the model's retriever would find them."""
        if size > self.found.retrieved_size:
            config = self._search.config
            hits = max(size + _OWN_HITS, config.hits if config.order != "search" else 0)
            search = replace(self._search, config=config.model_copy(update={"hits": hits, "candidates": size}))
            search = (
                replace(search, recall=search.recall and search.recall.giving(size))
                if config.order == "memory"
                else search
            )
            rows = {example.id: row for row, example in enumerate(self._examples[: self._trained])}
            own: defaultdict[int, set[str]] = defaultdict(set)
            for example in self._examples:
                own[id(example.conversation)].add(example.id)
            asks = [Ask(e.situation, e.voice, e.conversation.tags, own[id(e.conversation)]) for e in self._examples]
            found = (one for batch in batches(track(asks, "Retrieving prototypes")) for one in search.find(batch))
            self.found.retrieved_size = size
            self.found.retrieved = [
                [rows[p.pair.id] for p in prototypes if p.pair.id in rows] for _, _, prototypes, _ in found
            ]
        return self.found.retrieved

    def _near(self, neighbours: list[list[int]], fits: list[bool]) -> NearReplies:
        training = [row for row in range(self._trained) if fits[row]]
        rows_of: list[list[int]] = [[] for _ in self._replies]
        for row in training:
            rows_of[self._reply_of[row]].append(row)
        return NearReplies(self._reply_of, [[n for n in near if rows_of[n]] for near in neighbours], rows_of, training)

    def _first_and_nearest(self, retrieved: list[list[int]]) -> list[list[int]]:
        vectors = self._search.reply_vectors(self._replies)[self._reply_of]
        return [
            [found[0], found[int(np.argmax(vectors[found] @ vectors[row]))]] if found else []
            for row, found in enumerate(retrieved)
        ]

    def _rouge(self, retrieved: list[list[int]]) -> list[list[float]]:
        """The mean of ROUGE-1 and ROUGE-2, on sets of n-grams."""
        grams = [(frozenset(reply.words), frozenset(pairwise(reply.words))) for reply in self._replies]
        by_row = [grams[reply] for reply in self._reply_of]
        return [
            [sum(map(set_f1, by_row[row], by_row[other])) / 2 for other in found]
            for row, found in enumerate(track(retrieved, "Scoring templates"))
        ]
