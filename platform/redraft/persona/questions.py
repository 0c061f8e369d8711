"""How much a message looks like a question about each entry of a profile, before any learning."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from redraft.conversations.faq import FaqEntry
from redraft.retrieval.faq import FaqMatcher
from redraft.text.sentences import is_question, split_sentences
from redraft.text.tokens import STOP_WORDS, words
from redraft.text.word_vectors import FULL_LENGTH, SIZE, Vectors, unit, word_vector

_ADDRESSES = re.compile(r"\b(?:you|your|yours|u|ur|yourself)\b|[你您]", re.I)
_SPEAKS_FOR_ITSELF = 0.65  # a question this like the examples needs no "you", as with "any pets?"
_UNRELATED_TO_AKIN, _SAME_WORD = (0.15, 0.45), 0.7  # cosines of two words
_END = 600  # characters of a message in which its question is looked for


class Signals(NamedTuple):
    like_examples: float
    lead: float  # over the key whose examples it is most like
    like_name: float  # squared, since half a name, as in "favourite colour", says little
    topical: float  # whether it has a word of the key's examples
    stray: float  # how far its strangest word is from all of the key's, as "printer" in "does your printer work"
    asks: float
    addresses: float


def question_in(message: str) -> str:
    """Its last question that has more to it than "and you?", or else its last sentence."""
    sentences = split_sentences(message[-_END:]) or [""]
    questions = [sentence for sentence in sentences if is_question(sentence)]
    return ([one for one in questions if len(words(one)) > 2] or questions or sentences)[-1]


@lru_cache(maxsize=1 << 12)
def meaning_of(text: str) -> Vectors:
    found = words(text[:_END].replace("_", " "))
    content = [word for word in found if word not in STOP_WORDS] or found
    return unit(sum(map(word_vector, content), np.zeros(SIZE, np.float32)))


def _direction(text: str) -> Vectors:
    """With its stop words, which are all there is to "what do you do"."""
    return unit(sum(map(word_vector, words(text)), np.zeros(SIZE, np.float32)))


def _content_vectors(texts: Sequence[str]) -> Vectors:
    content = {word for text in texts for word in words(text[:_END].replace("_", " "))} - STOP_WORDS
    return np.array(list(map(word_vector, content)), np.float32).reshape(-1, SIZE)


class Questions:
    def __init__(self, examples: Sequence[Sequence[str]]) -> None:
        """From pairs of a question and the key that it asks for."""
        entries = [
            FaqEntry(question=question, answer=key.replace("_", " "), profile_key=key) for question, key in examples
        ]
        self._matcher = FaqMatcher(entries) if entries else None
        by_key = {key: [question for question, own in examples if own == key] for _, key in examples}
        self._centres = {key: unit(np.sum(list(map(_direction, asked)), axis=0)) for key, asked in by_key.items()}
        self._words = {key: unit(_content_vectors([key, *asked])) for key, asked in by_key.items()}

    def signals(self, question: str, profile: Mapping[str, str]) -> Vectors:
        """[entries, signals]"""
        matches = {e.profile_key: score for e, score in self._matcher.match(question)} if self._matcher else {}
        meaning, direction = meaning_of(question), _direction(question)
        cosines = {key: float(direction @ centre) for key, centre in self._centres.items()}
        likeness = {key: max(matches.get(key, 0), cosine) for key, cosine in cosines.items()}
        best, nearness = max(likeness.values(), default=0), max(cosines.values(), default=0)
        manner = is_question(question), nearness >= _SPEAKS_FOR_ITSELF or bool(_ADDRESSES.search(question))
        said, rows = _content_vectors([question]), []
        for key in profile:
            own, named = likeness.get(key, 0), max(float(meaning @ meaning_of(key)), 0) ** 2
            nearest = (unit(said) @ self._words.get(key, unit(_content_vectors([key]))).T).max(axis=1, initial=0)
            stray = np.interp(nearest, _UNRELATED_TO_AKIN, (1, 0)) * np.linalg.norm(said, axis=1) / FULL_LENGTH
            topical = float(key in self._words and nearest.max(initial=0) > _SAME_WORD)
            rows.append(Signals(own, own - best, named, topical, min(stray.max(initial=0), 1), *manner))
        return np.array(rows, np.float32).reshape(len(profile), len(Signals._fields))
