"""Tells a reply that describes some other speaker: "i am a nurse", said for a baker."""

import re
from collections.abc import Iterator
from functools import lru_cache

from redraft.conversations.voice import Voice
from redraft.text.tokens import STOP_WORDS, fold, stem, words

_I_AM = r"\b(?:i am|i'?m|i was|i'?ve been|i have been) (?:(?:also|actually|just|still|currently|now|originally|only) )?"
_REST = r"([^.,!?;:\n]+?)(?= (?:and|but|so|because|with|who|that|too|now|myself|here|how|what)\b|[.,!?;:\n]|$)"
_PETS = "dog|pupp(?:y|ie)|cat|kitten|bird|parrot|fish|horse|rabbit|hamster|snake|lizard|turtle"
_DEPENDANTS = f"{_PETS}|kid|child|children|son|daughter"
# A speaker has one of each of these, so one that the persona does not give is someone else's.
_IDENTITY = [
    re.compile(pattern)
    for pattern in (
        rf"{_I_AM}an? (?!(?:little|bit|lot|tad|big|huge|fan|member of the team)\b){_REST}",
        rf"\bi (?:\w+ )?work(?:ing)? (?:as|at|in|for) {_REST}",
        rf"\bmy (?:job|profession|name) is {_REST}",
        rf"(?:\bi (?:\w+ )?live (?:in|on|near)|{_I_AM}(?:from|based in|born in)|\bi grew up in) {_REST}",
        rf"(?:{_I_AM}|\bi just turned )(\d\d?|(?:twen|thir|for|fif|six|seven|eigh)ty\S*)(?= years? old| ?[.,!]|$)",
        r"我是(?:一[名个位])([^，。！？\s]{2,8})",
        r"我(?:住在|来自|叫)([^，。！？\s]{2,8})",
        r"我(?:今年)?(\d\d?)岁",
    )
]
# Of these a speaker may have several, so they conflict only with a persona that names its own.
_BELONGINGS = re.compile(rf"\b(?:i (?:\w+ )?(?:have|own|got) (?!no\b)(?:\w+ ){{1,2}}|my (?:\w+ )?)({_DEPENDANTS})s?\b")
_NAMES_BELONGINGS = re.compile(rf"\b(?:pet|animal|{_DEPENDANTS})s?\b")
_FAVOURITE = re.compile(rf"\bmy favou?rite (\w+)(?: \w+)? (?:is|are) {_REST}")


@lru_cache(maxsize=1 << 14)
def _self_descriptions(text: str) -> tuple[tuple[re.Pattern[str] | None, frozenset[str]], ...]:
    """What `text` says of its speaker, each with what a persona must mention to be at odds with it."""

    def found() -> Iterator[tuple[re.Pattern[str] | None, str]]:
        yield from ((None, match[1]) for pattern in _IDENTITY for match in pattern.finditer(text))
        yield from ((_NAMES_BELONGINGS, match[1]) for match in _BELONGINGS.finditer(text))
        yield from ((re.compile(rf"favou?rite {match[1]}"), match[2]) for match in _FAVOURITE.finditer(text))

    return tuple((topic, _content(said)) for topic, said in found())


def _content(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in words(text) if word not in STOP_WORDS)


class Character:
    def __init__(self, voice: Voice) -> None:
        entries = (f"{key.replace('_', ' ')} {value}" for key, value in voice.profile.items())
        self._text = fold(". ".join([*voice.sentences("own"), *entries]))
        self._stems = _content(f"{self._text} {voice.speaker or ''}")

    def would_say(self, reply: str) -> bool:
        """With no persona and no profile, anything."""
        return not self._text or all(
            not said or 2 * len(said & self._stems) >= len(said) or (topic and not topic.search(self._text))
            for topic, said in _self_descriptions(fold(reply))
        )
