"""How much a word says, and whether two words say the same. Both come from the static word vectors."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from redraft.text.tokens import STOP_WORDS, is_cjk, stem
from redraft.text.word_vectors import SIZE, Vectors, unit, word_vector

_MAX_WORD_CHARS = 40
_GENERIC_NORM = 7.0  # the vector norm of words such as "take" and "know"
_CJK_WEIGHT = 3.0  # a character is about half a word
_COURTESIES = frozenset(
    """morning afternoon evening hiya dear cheers thx kindly quick question wondering curious pls plz sorry bother
    appreciate appreciated guys advance lovely awesome brilliant perfect wonderful fantastic excellent alright
    谢""".split()
)
_INABILITIES = frozenset({"can't", "cant", "cannot", "couldn't", "unable"})
_NEGATIONS = frozenset(
    "not never cannot nor without unable dont didnt doesnt cant wont isnt wasnt hasnt havent 不 没 别 未 无".split()
)


def is_negation(word: str) -> bool:
    return word in _NEGATIONS or word.endswith("n't")


def is_inability(word: str) -> bool:
    return word in _INABILITIES


def has_denial(words: Iterable[str]) -> bool:
    """ "I don't want to cancel" turns a request around, and "I can't cancel" does not."""
    return any(is_negation(word) and not is_inability(word) for word in words)


def has_negation(words: Iterable[str]) -> bool:
    return any(map(is_negation, words))


@lru_cache(maxsize=1 << 16)
def get_word_weight(word: str) -> float:
    """0 for a stop word, a courtesy or a generic word, about 5 for "late" and about 11 for "password"."""
    if word in STOP_WORDS or word in _COURTESIES:
        return 0.0
    if is_cjk(word):
        return _CJK_WEIGHT
    return max(float(np.linalg.norm(word_vector(word[:_MAX_WORD_CHARS]))) - _GENERIC_NORM, 0.0)


@lru_cache(maxsize=1 << 15)
def get_word_direction(word: str) -> Vectors:
    return unit(word_vector(word[:_MAX_WORD_CHARS]))


def stack_word_directions(words: Iterable[str]) -> Vectors:
    """Unit vectors [words, SIZE]."""
    return np.array([get_word_direction(word) for word in words], np.float32).reshape(-1, SIZE)


def embed_words(words: Iterable[str]) -> Vectors:
    """The unit vector of a bag of words."""
    return unit(sum((word_vector(word[:_MAX_WORD_CHARS]) for word in words), np.zeros(SIZE, np.float32)))


class WordSet:
    """A set of words that also finds a word's inflections and near synonyms."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = set(words)
        self._stems = set(map(stem, self._words))
        self._directions: Vectors | None = None

    def get_similarity(self, word: str) -> float:
        """1 if `word` or an inflection of it is in the set, and otherwise its highest cosine with a member."""
        if stem(word) in self._stems:
            return 1.0
        if self._directions is None:
            self._directions = stack_word_directions(filter(str.isalpha, self._words - STOP_WORDS))
        return float((self._directions @ get_word_direction(word)).max(initial=0))
