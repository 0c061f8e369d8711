"""How good a candidate was, given the reply that the agent sent. Only training and evaluation call this."""

from collections.abc import Hashable
from operator import ne
from typing import NamedTuple

from redraft.ranking.candidates import Candidate
from redraft.ranking.statistics import Statistics
from redraft.slots.lexicon import Lexicon
from redraft.slots.mentions import read_text
from redraft.slots.scene import Mention, Scene
from redraft.text.overlap import f1
from redraft.text.tokens import STOP_WORDS, words

ECHO = 0.6  # the F1 to the last message at which a reply only repeats it
_VALUE_SHARE = 0.15
_STYLE_SHARE = 0.03  # for each way in which a candidate is written unlike the logged reply


class Grade(NamedTuple):
    f1: float  # IDF-weighted
    merit: float  # what the ranker learns
    wrong_value: bool

    def is_close(self, level: float) -> bool:
        return self.f1 >= level and not self.wrong_value


def content_words(text: str, scene: Scene) -> list[str]:
    """The words of `text`, less the names of the conversation's speakers."""
    names = {
        word
        for (origin, _), held in scene.by_field.items()
        if origin == "speaker"
        for h in held
        for word in words(h.value.text)
    }
    return [word for word in words(text) if word not in names]


def style_of(text: str) -> tuple[bool, bool]:
    """Whether it starts in lower case, and whether it ends without punctuation. Word overlap is blind to both."""
    return text[:1].islower(), text.rstrip()[-1:].isalnum()


class Grader:
    def __init__(self, logged: str, scene: Scene, lexicon: Lexicon, statistics: Statistics) -> None:
        self.words = content_words(logged, scene)
        self._logged, self._style = logged, style_of(logged)
        self._idf = statistics.idf
        self._last_said = content_words(next(scene.said_by("user"), ""), scene)
        self._is_echo = f1(self.words, self._last_said) >= ECHO
        mentions = read_text(logged, scene, lexicon).mentions
        self._values: set[Hashable] = {m.value.key for m in mentions if m.value.kind != "phrase" or m.holders}
        self._fields = {field for mention in mentions for field in _fields(mention)}

    def __call__(self, candidate: Candidate) -> Grade:
        held = [value for value in candidate.filled.values if value]
        # Stating one more fact than the agent did is not wrong. Stating another value for the same field is.
        wrong = any(value.value.key not in self._values and value.field in self._fields for value in held)
        overlap = f1(candidate.words, self.words, self._idf)
        echoes = not self._is_echo and f1(candidate.words, self._last_said) >= ECHO
        is_filler = STOP_WORDS.issuperset(candidate.words) and not STOP_WORDS.issuperset(self.words)
        stated = {value.value.key for value in held}
        total = len(stated) + len(self._values) + len(candidate.filled.blanks)
        values = 2 * len(stated & self._values) / total if total else overlap
        merit = (1 - _VALUE_SHARE) * overlap + _VALUE_SHARE * values
        recased = any(
            f and f not in self._logged and f.lower() in self._logged.lower() for f in candidate.filled.fillings
        )
        merit *= 1 - _STYLE_SHARE * (recased + sum(map(ne, style_of(candidate.text), self._style)))
        return Grade(overlap, 0.0 if echoes or is_filler else merit, wrong)


def _fields(mention: Mention) -> set[str]:
    return {held.field for held in mention.holders} or {mention.value.kind}
