"""What the trials of a search share, and how one is scored."""

import time
from dataclasses import dataclass, replace
from typing import NamedTuple

from redraft.building.codecs import make_codec
from redraft.building.foundation import Foundation
from redraft.building.keys import MEMORY, Keys
from redraft.building.lists import prompts_of
from redraft.building.members import train_members, wanted_members
from redraft.building.prototypes import distinct_replies
from redraft.building.ranking import PARTS, list_maker, train_ranking
from redraft.conf.schema import TrainConfig
from redraft.conversations.identity import digest
from redraft.conversations.schema import Conversation
from redraft.evaluation.latency import median_ms
from redraft.models.settings import BandSettings
from redraft.ranking.selection import rank_shortlists
from redraft.tuning.space import Point, Space

EFFORTS = (1, PARTS)  # a first look takes one part of the ranker's lists, and as much of any training of its own

_TIMED = 60


class Score(NamedTuple):
    f1: float  # a percentage
    latency_ms: float


@dataclass(frozen=True)
class Study:
    space: Space
    base: Foundation
    varying: frozenset[str]  # the members that each trial trains for itself
    widest: TrainConfig  # of the trial with the most workers
    max_latency_ms: float | None

    @classmethod
    def prepare(cls, space: Space, base: Foundation, max_latency_ms: float | None) -> "Study":
        """Runs the stages that every trial needs, so that trials side by side do not each run them."""
        members = wanted_members(base)
        space = space.of_members(members)
        probes = [Keys(base.inputs.key, config) for config in space.probes()]
        bands = [one for keys in probes for one in keys.config.generator.values() if isinstance(one, BandSettings)]
        base = replace(base, widest_pool=max((band.pool for band in bands), default=0))
        anyone = {*members, *(name for keys in probes for name in keys.config.generator)}
        varying = frozenset(name for name in anyone if len({_member_key(keys, name) for keys in probes}) > 1)
        shared = replace(base, keys=probes[0])
        if bands:
            shared.neighbours(distinct_replies(shared.training()), base.widest_pool)
        trained = train_members(shared, left_out=varying)
        if len({keys.lists for keys in probes}) == 1:
            train_ranking(shared, trained)
        widest = max((keys.config.train for keys in probes), key=lambda train: train.workers)
        return cls(space, base, varying, widest, max_latency_ms)

    @property
    def key(self) -> str:
        return digest(self.base.inputs.key, self.space)

    @property
    def trains(self) -> bool:
        return bool(self.varying)

    def foundation_at(self, point: Point, effort: int = PARTS) -> Foundation:
        return replace(
            self.base, keys=Keys(self.base.inputs.key, self.space.config_at(point), effort / PARTS, self.varying)
        )

    def score(self, point: Point, effort: int) -> Score:
        base = self.foundation_at(point, effort)
        return base.run_stored_stage("scoring", base.keys.ranker, lambda: _measure(base), make_codec(Score))

    def is_fast_enough(self, score: Score) -> bool:
        return self.max_latency_ms is None or score.latency_ms <= self.max_latency_ms

    def objective(self, score: Score) -> float:
        """Past the limit it is below any F1, and falls with latency, which shows the way back."""
        return score.f1 if self.is_fast_enough(score) else -score.latency_ms


def _member_key(keys: Keys, name: str) -> str | None:
    return keys.member(name) if name in (*keys.config.generator, MEMORY) else None


def _measure(base: Foundation) -> Score:
    members = train_members(base)
    ranker, validation, idle = train_ranking(base, members)
    maker = list_maker(base, members, idle)

    def answer(prompt: Conversation) -> None:
        founds = maker.search([prompt])
        rank_shortlists(maker.shortlister(founds, [drafter(founds) for drafter in maker.drafters]), ranker)

    turns = base.groundwork().validation
    prompts = [prompt for prompt, _ in prompts_of(turns[:: max(1, len(turns) // _TIMED)])]
    # In CPU time, which other trials on the machine do not lengthen.
    return Score(100 * validation.f1, median_ms(answer, prompts, time.thread_time))
