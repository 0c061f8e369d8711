"""From drafts to a ranked list of guarded candidates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from redraft.conversations.answer import Source, Suggestion
from redraft.models.drafting import RETRIEVAL, Draft
from redraft.persona.consistency import Character
from redraft.persona.memory import ProfileMemory
from redraft.persona.splicing import spliced_drafts
from redraft.ranking.candidates import Candidate, make_candidates, retrieved_drafts
from redraft.ranking.features import describe_candidates
from redraft.ranking.ranker import Ranker
from redraft.ranking.statistics import Matrix, Statistics
from redraft.retrieval.matcher import Matcher
from redraft.retrieval.meaning import Meaning
from redraft.retrieval.search import Found
from redraft.slots.chooser import Chooser
from redraft.slots.guard import Guard
from redraft.slots.records import Fields
from redraft.slots.sentence_scrub import uses_stored_sentences

_SAME_SITUATION, _LIKE_SITUATION = 0.7, 0.5
_LAPSED_AFTER = timedelta(days=30)
_ESTABLISHED_USES = 3


class Ranked(NamedTuple):
    candidate: Candidate
    confidence: float

    def make_suggestion(self) -> Suggestion:
        candidate, prototype = self.candidate, self.candidate.draft.prototype
        records = dict.fromkeys(held.record for held in candidate.filled.values if held and held.record)
        return Suggestion(
            text=candidate.text,
            confidence=round(self.confidence, 3),
            by=candidate.draft.by,
            needs=candidate.needs,
            source=Source(id=prototype.pair.id, time=prototype.pair.time, text=prototype.template.shown),
            facts=[_group_fields(record.fields) for record in records],
            skeleton=next((draft.skeleton for draft in candidate.drafts if draft.skeleton), None),
        )


def _group_fields(fields: Fields) -> dict[str, str | list[str]]:
    texts: dict[str, list[str]] = {}
    for field, text in fields:
        texts.setdefault(field, []).append(text)
    return {field: values[0] if len(values) == 1 else values for field, values in texts.items()}


class Shortlist(NamedTuple):
    candidates: list[Candidate]
    features: dict[str, Matrix]


@dataclass(frozen=True)
class Shortlister:
    """Everything up to the ranker, which is trained on what this produces."""

    chooser: Chooser
    guard: Guard
    matcher: Matcher
    statistics: Statistics
    with_retrieved: bool
    memory: ProfileMemory | None = None
    meaning: Meaning | None = None
    scrubs_drafts: bool = True

    def __call__(
        self,
        batch: Sequence[Found | None],
        drafts: Sequence[Sequence[Sequence[Draft]]],
        is_forgotten: Callable[[str], bool] | None = None,
    ) -> list[Shortlist | None]:
        """`drafts` is by generator, then by conversation."""
        return [
            self._shortlist(found, [draft for member in drafts for draft in member[row]], is_forgotten)
            if found
            else None
            for row, found in enumerate(batch)
        ]

    def _shortlist(
        self, found: Found, generated: list[Draft], is_forgotten: Callable[[str], bool] | None
    ) -> Shortlist | None:
        if found.scene.tags:  # generators learned from every tag's replies, and may not bring in another's wording
            allowed = {word for prototype in found.prototypes for word in prototype.template.words}
            generated = [draft for draft in generated if allowed.issuperset(draft.template.words)]
        if self.scrubs_drafts and generated:
            stored = {pair.reply_terms for pair in (*found.hits, *(prototype.pair for prototype in found.prototypes))}
            generated = [d for d in generated if d.certainty or uses_stored_sentences(d.template, stored, found.scene)]
        # With nothing generated, the retrieved replies stand in.
        retrieved = [*retrieved_drafts(found), *(spliced_drafts(found, self.memory) if self.memory else ())]
        drafts = [*retrieved, *generated] if self.with_retrieved or not generated else generated
        character, candidates = Character(found.scene.voice), make_candidates(found, drafts, self.chooser, self.guard)
        if is_forgotten:
            candidates = [c for c in candidates if not (is_forgotten(c.text) or is_forgotten(c.filled.template.shown))]
        in_character = [candidate for candidate in candidates if character.would_say(candidate.text)]
        sayable = [candidate for candidate in in_character if not candidate.repeats_a_value] or in_character
        return self.described(found, sayable) if sayable else None

    def described(self, found: Found, candidates: list[Candidate]) -> Shortlist:
        features = describe_candidates(
            found,
            candidates,
            self.matcher,
            self.statistics,
            self.memory,
            self.meaning,
            self.guard.rules.lexicon.state_fields,
        )
        return Shortlist(candidates, features)


def rank_shortlists(shortlists: Sequence[Shortlist | None], ranker: Ranker) -> list[list[Ranked]]:
    rankings = iter(ranker.rank([ranker.matrix(shortlist.features) for shortlist in shortlists if shortlist]))

    def ranked(shortlist: Shortlist) -> list[Ranked]:
        order, confidences = next(rankings)
        falling = np.minimum.accumulate(confidences[order]).tolist()  # none is surer than one ranked above it
        ordered = [Ranked(shortlist.candidates[i], confidence) for i, confidence in zip(order, falling, strict=True)]
        if not ranker.head.rerank:
            return ordered
        matches = shortlist.features["situation_match"][order]
        return _added_first(ordered, matches) or _newer_first(ordered, matches)

    return [ranked(shortlist) if shortlist else [] for shortlist in shortlists]


def _added_first(ranked: list[Ranked], situation_matches: Matrix) -> list[Ranked] | None:
    """No model has learned from an added reply, so it is judged by its situation alone, and by how many got it."""
    added = [
        place
        for place, (candidate, _) in enumerate(ranked)
        if candidate.draft.by == RETRIEVAL and candidate.draft.prototype.is_added
    ]
    place = max(added, key=situation_matches.__getitem__, default=None)
    if place is None or (match := float(situation_matches[place])) < max(_LIKE_SITUATION, situation_matches.max()):
        return None
    candidate, confidence = ranked[place]
    customers = candidate.draft.prototype.pair.uses
    first = Ranked(candidate, max(confidence, match * customers / (customers + 0.5)))
    return [first, *ranked[:place], *ranked[place + 1 :]]


def _newer_first(ranked: list[Ranked], situation_matches: Matrix) -> list[Ranked]:
    """If the team has stopped giving the best reply in this very situation, what it gives now takes its place."""
    best = ranked[0]
    retired = best.candidate.draft.prototype.pair.last_used
    successors = [
        (pair.last_used, -place)
        for place, (candidate, _) in enumerate(ranked)
        if retired
        and (pair := candidate.draft.prototype.pair).first_used
        and pair.first_used > retired
        and (pair.uses >= _ESTABLISHED_USES or pair.first_used - retired > _LAPSED_AFTER)
        and situation_matches[place] >= max(_SAME_SITUATION, situation_matches[0] - 0.1)
        and candidate.draft.template == candidate.draft.prototype.template
    ]
    if not successors:
        return ranked
    successor = ranked.pop(-max(successors)[1])
    return [Ranked(successor.candidate, max(best.confidence, successor.confidence)), *ranked]
