"""The last stage: fill, guard and rank every candidate, then ask the send policy about the first."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from redraft.conversations.answer import Answer, Suggestion
from redraft.models.drafting import RETRIEVAL, Draft
from redraft.pipeline.curated import Curated
from redraft.pipeline.retriever import Retrieved
from redraft.policy.proposal import Proposal, propose_logged_reply
from redraft.policy.relevance import is_off_topic, is_unfamiliar
from redraft.policy.rules import SendPolicy
from redraft.ranking.selection import Ranked, Shortlister, rank_shortlists
from redraft.slots.guard import ACTION, Guard, find_personal_actions
from redraft.slots.lexicon import Lexicon
from redraft.slots.scene import Scene
from redraft.state.bans import Bans
from redraft.state.journal import Watched
from redraft.storage.model import ModelDirectory

_PLACEHOLDER = re.compile(r"\{\{ ?([\w.]+) ?\}\}")  # as a helpdesk writes one in a saved reply


class Reranker:
    """Turns what the sources and the generators proposed into answers."""

    def __init__(self, model: ModelDirectory) -> None:
        self._config = model.config.answer
        self._policy = SendPolicy(self._config, model.rules.lexicon if model.has_logs else Lexicon.from_words())
        journal = model.journal
        self._bans = Watched(journal, partial(Bans.read, journal))
        self.parts = None
        if model.has_logs:
            shortlister = Shortlister(
                model.chooser,
                Guard(model.rules),
                model.matcher,
                model.statistics,
                model.config.rank.retrieved,
                model.memory,
                model.meaning,
                scrubs_drafts=not model.config.scrub.public_logs,
            )
            self.parts = shortlister, model.ranker

    def __call__(self, batch: Sequence[Retrieved], drafts: Sequence[Sequence[Sequence[Draft]]]) -> list[Answer]:
        """`drafts` is by generator, then by conversation."""
        return list(map(self.answer, batch, self.rank(batch, drafts)))

    def rank(self, batch: Sequence[Retrieved], drafts: Sequence[Sequence[Sequence[Draft]]]) -> list[list[Ranked]]:
        if self.parts is None:
            return [[] for _ in batch]
        shortlister, ranker = self.parts
        bans = self._bans.current(batch[0].state_head if batch else None)
        shortlists = shortlister([retrieved.found for retrieved in batch], drafts, bans.covers_text if bans else None)
        return rank_shortlists(shortlists, ranker)

    def answer(self, retrieved: Retrieved, ranked: list[Ranked]) -> Answer:
        proposals = self._order_proposals(retrieved, retrieved.scene, ranked) if retrieved.scene else []
        first = proposals[0] if proposals else None
        decision = self._policy.decide(retrieved.scene, first)
        return Answer(
            id=retrieved.id,
            reply=first.suggestion.text if first and not decision.abstained else None,
            confidence=first.suggestion.confidence if first else 0.0,
            abstained=decision.abstained,
            escalation=decision.escalation,
            suggestions=[proposal.suggestion for proposal in proposals],
        )

    def _order_proposals(self, retrieved: Retrieved, scene: Scene, ranked: list[Ranked]) -> list[Proposal]:
        """What the team wrote for the purpose goes before what was learned, if it fits or if it fits better."""
        overruling = [_propose_curated(one, scene) for one in retrieved.curated if one.overrules][:1]
        from_profile = _propose_profile_values(scene, ranked)
        written = [*(_propose_curated(one, scene) for one in retrieved.curated), *from_profile]
        written = [*overruling, *sorted(written, key=lambda proposal: -proposal.suggestion.confidence)]
        if is_unfamiliar(scene):  # the logs say nothing of such a message, whatever the ranker guesses
            ranked = [] if is_off_topic(scene) else [choice._replace(confidence=0.0) for choice in ranked]
        hits, count = retrieved.found.hits if retrieved.found else (), self._config.suggestions
        learned = [propose_logged_reply(scene, ranked[index:], hits) for index in range(min(len(ranked), count + 1))]
        bar = min(self._config.threshold, learned[0].suggestion.confidence if learned else 0)
        leading = overruling or [proposal for proposal in written[:1] if proposal.suggestion.confidence >= bar]
        by_text: dict[str, Proposal] = {}
        for proposal in (*leading, *learned, *written):
            by_text.setdefault(proposal.suggestion.text, proposal)
        return list(by_text.values())[:count]


def _propose_curated(curated: Curated, scene: Scene) -> Proposal:
    """A curated reply is never offered after a tool's result, so nothing supports an action that it reports."""
    text, confidence = curated.source.text, round(curated.confidence, 3)
    needs = [*dict.fromkeys(_PLACEHOLDER.findall(text)), *[ACTION] * bool(find_personal_actions(text))]
    suggestion = Suggestion(text=text, confidence=confidence, by=RETRIEVAL, needs=needs, source=curated.source)
    return Proposal(scene, suggestion, questions=curated.questions)


def _propose_profile_values(scene: Scene, ranked: list[Ranked]) -> list[Proposal]:
    """An answer from the profile is right or wrong whatever its wording, so its detector's confidence is the one."""
    return [
        Proposal(scene, Ranked(replace(choice.candidate, drafts=[draft]), draft.certainty).make_suggestion())
        for choice in ranked
        for draft in choice.candidate.drafts
        if draft.certainty and not choice.candidate.needs
    ]
