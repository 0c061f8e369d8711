"""Replies that the team wrote for a question: those it taught, and its FAQ's."""

from collections.abc import Sequence
from typing import NamedTuple

from redraft.conversations.answer import Source
from redraft.conversations.faq import FaqEntry
from redraft.conversations.schema import Conversation
from redraft.retrieval.encoder import SentenceEncoder
from redraft.retrieval.faq import FaqMatcher
from redraft.retrieval.pairs import UNSEEN_TAG
from redraft.state.changes import Taught

_MATCHES = 0.5  # the confidence at which a question is taken for the one that was taught
_NEAR_WORDING = 0.65
_RELEVANT = 0.2  # an FAQ entry with a lower confidence is about something else


class Curated(NamedTuple):
    source: Source
    confidence: float
    questions: Sequence[str]  # that the team gave this reply for
    overrules: bool = False  # whatever else there is, however sure


def _match_tagged(matcher: FaqMatcher, message: str, tags: Sequence[str]) -> list[tuple[FaqEntry, float]]:
    return matcher.match(message, untagged_only=True) if UNSEEN_TAG in tags else matcher.match(message, tags)


def from_faq(matcher: FaqMatcher, message: str, prompt: Conversation, *, with_examples: bool) -> list[Curated]:
    return [
        Curated(Source(id=entry.id, time=None, text=answer), confidence, matcher.get_questions(entry))
        for entry, confidence in _match_tagged(matcher, message, prompt.tags)
        if confidence >= _RELEVANT
        and (with_examples or not entry.profile_key)
        and (answer := entry.answer_for(prompt.profile))
    ]


class Lessons:
    def __init__(self, taught: Sequence[Taught], encoder: SentenceEncoder | None) -> None:
        """Newest first, since the first wins a tie."""
        entries = [FaqEntry(question=one.when, answer=one.say, tags=one.tags) for one in taught]
        self._taught = dict(zip(entries, taught, strict=True))
        self._matcher = FaqMatcher(entries, encoder)

    def __call__(self, message: str, tags: Sequence[str]) -> list[Curated]:
        """Only a match is offered: with few lessons, the nearest one may be about anything."""
        found = ((self._taught[entry], confidence) for entry, confidence in _match_tagged(self._matcher, message, tags))
        return [
            Curated(
                Source(id=taught.id, time=taught.time, text=taught.say),
                confidence,
                [taught.when],
                confidence >= _NEAR_WORDING,
            )
            for taught, confidence in found
            if confidence >= _MATCHES
        ]
