"""Gathers the evidence for a proposal: its records, and its precedents."""

from dataclasses import dataclass
from functools import cached_property

from redraft.policy.coverage import Tolerance, find_uncovered_clause
from redraft.policy.precedents import (
    filter_by_polarity,
    filter_by_state,
    filter_by_subject,
    find_same_replies,
    says_yes_or_no,
)
from redraft.policy.proposal import Proposal
from redraft.retrieval.pairs import Pair
from redraft.slots.lexicon import Lexicon
from redraft.slots.record_state import NO_RECORD, compute_record_state, find_supporting_records, has_flags
from redraft.slots.scene import Record
from redraft.text.similarity import has_denial
from redraft.text.tokens import words

_NO_TOLERANCE = Tolerance(max_weight=2.0, max_share=0.0)
_LOGGED_TOLERANCE = Tolerance(max_weight=5.0, max_share=0.45)
_RESULT_TOLERANCE = Tolerance(max_weight=14.0, max_share=0.6, min_weight=5.0)  # the tool's call explains much of it
_WRITTEN_TOLERANCE = Tolerance(max_weight=14.0, max_share=0.5)  # a few questions have fewer wordings than the logs


@dataclass(frozen=True)
class Evidence:
    """What the logs show for a proposal. Each part is computed when a rule first needs it."""

    proposal: Proposal
    lexicon: Lexicon

    @cached_property
    def records(self) -> list[Record]:
        filled = self.proposal.filled
        return find_supporting_records(self.proposal.scene, filled.values) if filled else []

    @cached_property
    def same_replies(self) -> list[Pair]:
        filled = self.proposal.filled
        return find_same_replies(filled.template, self.proposal.hits) if filled else []

    @cached_property
    def same_states(self) -> list[Pair]:
        scene, filled = self.proposal.scene, self.proposal.filled
        assert filled
        state = compute_record_state(scene, filled.values, self.lexicon.state_fields)
        if state.reliance != "fresh" and says_yes_or_no(filled.template) and not has_flags(self.records):
            state = NO_RECORD  # "It will not rain" rests on free text, which no state describes
        return filter_by_state(self.same_replies, state, filled.template, scene)

    @cached_property
    def same_subjects(self) -> list[Pair]:
        assert self.proposal.filled
        return filter_by_subject(self.same_states, self.proposal.filled.template, self.proposal.scene)

    @cached_property
    def precedents(self) -> list[Pair]:
        scene, filled = self.proposal.scene, self.proposal.filled
        return filter_by_polarity(self.same_subjects, scene) if filled else []

    def leaves_clause_uncovered(self) -> bool:
        proposal, message = self.proposal, self.proposal.scene.last_message
        if not (proposal.filled or proposal.questions):
            return False  # a profile's value, which its own detector vouches for
        known_words = [word for pair in self.precedents for word in pair.last.split()]
        known_words += [word for question in proposal.questions for word in words(question)]
        # A reply about a subject is no evidence that it suits a message that denies the subject.
        known_words += [] if has_denial(message.terms) and proposal.filled else words(proposal.suggestion.text)
        known_values = {held.value.key for record in self.records for held in record.held}
        known_values |= {held.value.key for held in (proposal.filled.values if proposal.filled else ()) if held}
        # That a precedent had some name is no evidence for this one, unless tools look it up or the reply only asks.
        names = [mention.value for mention in message.mentions if mention.value.kind == "name"]
        is_asking = bool(proposal.filled) and proposal.suggestion.text.endswith(("?", "？"))
        if not is_asking and not (self.records and all(self.lexicon.has_phrase(name.text) for name in names)):
            known_words = [word for word in known_words if word != "{name}"]
        return find_uncovered_clause(message, known_words, known_values, self._choose_tolerance()) is not None

    def _choose_tolerance(self) -> Tolerance:
        if self.proposal.filled is None:
            return _WRITTEN_TOLERANCE
        if self.proposal.scene.fresh_results():
            return _RESULT_TOLERANCE
        # If the reply's usual subject is missing, an unexplained word is likely another: "military" for "student".
        return _NO_TOLERANCE if 2 * len(self.same_subjects) < len(self.same_states) else _LOGGED_TOLERANCE
