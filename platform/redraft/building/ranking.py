"""Trains the ranker on the members' candidates for held-out replies, and leaves out decoders that gain nothing."""

from collections.abc import Callable
from functools import partial
from math import ceil
from typing import NamedTuple

import xgboost

from redraft.building.codecs import make_codec, make_record_codec
from redraft.building.foundation import Foundation
from redraft.building.lists import ListMaker, prompts_of
from redraft.building.members import Members
from redraft.building.report import ValidationReport, validate
from redraft.conversations.identity import digest
from redraft.errors import DataError
from redraft.models.drafting import Drafter
from redraft.ranking.ranker import GradedList, Ranker, RankerHead, train_ranker
from redraft.ranking.selection import Shortlister, rank_shortlists
from redraft.slots.guard import Guard

PARTS = 4  # of the ranker's lists, each a stage; an early look at a trial of a search needs only the first


class Ranking(NamedTuple):
    ranker: Ranker
    validation: ValidationReport
    idle: list[str]


class _RankingRecord(NamedTuple):
    head: RankerHead
    boosters: list[bytes]  # UBJSON
    validation: ValidationReport
    idle: list[str]

    @classmethod
    def from_ranking(cls, ranking: Ranking) -> "_RankingRecord":
        ranker, validation, idle = ranking
        boosters = [bytes(booster.save_raw("ubj")) for booster in (ranker.scorer, ranker.judge)]
        return cls(ranker.head, boosters, validation, idle)

    def load_ranking(self) -> Ranking:
        boosters = (xgboost.Booster(model_file=bytearray(data)) for data in self.boosters)
        return Ranking(Ranker(self.head, *boosters), self.validation, self.idle)


def list_maker(base: Foundation, members: Members, idle: list[str]) -> ListMaker:
    ground, search, rank = base.groundwork(), members.search, base.config.rank
    memory = search.recall.memory if search.recall else None
    meaning = search.nearest.meaning if search.nearest else None
    shortlister = Shortlister(
        ground.chooser,
        Guard(ground.rules),
        search.matcher,
        ground.statistics,
        rank.retrieved,
        memory,
        meaning,
        scrubs_drafts=not base.config.scrub.public_logs,
    )
    return ListMaker(search, [one for one in members.drafters if one.name not in idle], shortlister, rank.close_f1)


def train_ranking(base: Foundation, members: Members) -> Ranking:
    def make() -> Ranking:
        ranker, tried = _rank(base, list_maker(base, members, []))
        idle = [drafter.name for drafter in members.drafters if _is_idle(drafter, tried)]
        if not idle:
            return Ranking(ranker, tried, [])
        ranker, validation = _rank(base, list_maker(base, members, idle))  # its lists must be like those it will see
        validation.generators = tried.generators | validation.generators
        return Ranking(ranker, validation, idle)

    codec = make_record_codec(_RankingRecord, _RankingRecord.from_ranking, _RankingRecord.load_ranking)
    return base.run_stored_stage("the ranker", base.keys.ranker, make, codec)


def _rank(base: Foundation, maker: ListMaker) -> tuple[Ranker, ValidationReport]:
    config, ground, names = base.config, base.groundwork(), [drafter.name for drafter in maker.drafters]

    def load_or_draft_lists(name: str, draft: Callable[[], list[GradedList]], *key_parts: object) -> list[GradedList]:
        key, codec = digest(base.keys.lists, *names, *key_parts), make_codec(list[GradedList])
        return base.run_stored_stage(name, key, lambda: list(map(_remove_text, draft())), codec)

    edges = [ceil(part * len(ground.ranking) / PARTS) for part in range(ceil(PARTS * base.keys.effort) + 1)]
    lists, used = [], ground.ranking[: edges[-1]]
    for part in range(1, len(edges)):
        examples, description = used[edges[part - 1] : edges[part]], f"Drafting for the ranker, {part} of {PARTS}"
        lists += load_or_draft_lists(f"lists {part}", partial(maker.real_lists, examples, description))
    lists += load_or_draft_lists("hopeless lists", partial(maker.hopeless_lists, used, config.seed), len(used))
    trials = base.run_memory_stage(
        f"validation lists of {names}",  # cached both with and without the idle generators
        base.keys.lists,
        lambda: [*maker.trials(prompts_of(ground.validation), "Drafting for validation")],
    )
    if not lists or not trials:
        raise DataError(
            "too little to learn from: the newest conversations share no words, or no tags, with the older ones. "
            "Add logs, or give curated answers with --faq."
        )
    sampled = maker.sampled_lists(used, config.seed) if config.rank.negatives == "sampled" else []
    ranker = train_ranker(lists, [maker.graded(trial) for trial in trials], config.rank, config.seed, sampled)
    rankings = rank_shortlists([trial.shortlist for trial in trials], ranker)
    return ranker, validate(trials, rankings, len(ground.validation), names, config, ground.rules.lexicon)


def _remove_text(graded: GradedList) -> GradedList:
    """`wordings` and `logged` contain customers' values. `train_ranker` reads them only from validation lists."""
    return graded._replace(wordings=(), logged=())


def _is_idle(drafter: Drafter, validation: ValidationReport) -> bool:
    """The profile model is there to be consistent, which word overlap does not measure."""
    return drafter.settings.only_with in ("facts", "persona") and validation.generators[drafter.name].gain <= 0
