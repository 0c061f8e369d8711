"""The stages before the members. Each runs, or is read back, only when something needs it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import torch

from redraft.building.codecs import Codec, make_codec
from redraft.building.compute import Compute
from redraft.building.corpus import Corpus, Logs, StoredPairs, make_corpus, read_logs, store_pairs
from redraft.building.examples import Example, keep_stored
from redraft.building.groundwork import BaseWeights, Groundwork, assemble_groundwork, train_base_weights
from redraft.building.inputs import Inputs
from redraft.building.keys import Keys
from redraft.building.meaning import pretrained_encoder
from redraft.building.prototypes import mine_here
from redraft.building.workspace import Workspace
from redraft.conf.schema import Config
from redraft.retrieval.embedded import EmbeddedIndex
from redraft.retrieval.encoder import SentenceEncoder
from redraft.retrieval.pairs import documents_of
from redraft.retrieval.search import Search
from redraft.slots.template import Template
from redraft.training.neighbours import Neighbours, mine_neighbours

T = TypeVar("T")

_REPLIES_A_TASK = 10_000


@dataclass(frozen=True)
class Foundation:
    inputs: Inputs
    keys: Keys
    workspace: Workspace
    compute: Compute
    widest_pool: int = 0  # that any trial of a search will ask for

    @property
    def config(self) -> Config:
        return self.keys.config

    def run_stored_stage(self, name: str, key: str, compute: Callable[[], T], codec: Codec[T]) -> T:
        """For a result without customer text. A resumed build loads it from the workspace."""
        return self.workspace.load_or_compute(name, key, partial(self._call_with_seed, compute), codec)

    def run_memory_stage(self, name: str, key: str, compute: Callable[[], T]) -> T:
        """For a result that may contain customer text. It is shared with trials, and a resumed build recomputes it."""
        return self.workspace.memoize_result(name, key, partial(self._call_with_seed, compute), is_shared=True)

    def corpus(self) -> Corpus:
        def make() -> Corpus:
            inputs, spill = self.inputs, self.workspace.spill
            return make_corpus(self._logs(), inputs.facts, inputs.bans, self.config, spill, self.compute)

        return self.run_memory_stage("slotting", self.keys.corpus, make)

    def groundwork(self) -> Groundwork:
        def make() -> Groundwork:
            corpus = self.corpus()
            train = partial(train_base_weights, corpus, self.config)
            weights = self.run_stored_stage("the matcher", self.keys.groundwork, train, make_codec(BaseWeights))
            return assemble_groundwork(corpus, weights, self.inputs.faq, self.config)

        return self.run_memory_stage("groundwork", self.keys.groundwork, make)

    def training(self) -> list[Example]:
        return keep_stored(self.corpus().examples[: self.groundwork().trained])

    def search(self) -> Search:
        """Over the training examples."""
        ground, key = self.groundwork(), self.keys.groundwork
        matcher, index = self.workspace.memoize_result(
            "index", key, lambda: (ground.matcher(self.config.matcher), EmbeddedIndex(documents_of(ground.pairs)))
        )
        return Search(ground.rules.lexicon, matcher, ground.pairs, index, self.config.retrieve)

    def neighbours(self, replies: list[Template], pool: int) -> Neighbours:
        """Of the distinct training replies."""
        pool = max(pool, self.widest_pool)

        def make() -> Neighbours:
            if not self.corpus().shards:
                return mine_here(replies, pool)
            texts, rows = [reply.indexed for reply in replies], range(len(replies))
            parts = [rows[start : start + _REPLIES_A_TASK] for start in rows[::_REPLIES_A_TASK]]
            return Neighbours.joined(self.compute.map(partial(mine_neighbours, texts, pool), parts, "Mining pairs"))

        return self.workspace.load_or_compute("mining", self.keys.neighbours(pool), make, make_codec(Neighbours))

    def encoder(self) -> SentenceEncoder | None:
        if (settings := self.config.encoder) is None:
            return None
        return self.workspace.memoize_result("sentence encoder", settings.name, lambda: pretrained_encoder(settings))

    def stored_pairs(self) -> StoredPairs:
        return store_pairs(self.corpus(), self.config.scrub, self.workspace.spill, self.compute)

    def _logs(self) -> Logs:
        read = partial(read_logs, self.inputs, self.config, self.workspace.spill, self.compute)
        return self.run_memory_stage("reading", self.keys.logs, read)

    def _call_with_seed(self, compute: Callable[[], T]) -> T:
        """Each stage has its own random state, so that no result depends on which stages were cached."""
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.config.seed)
            return compute()
