"""Corrects a customer's typos to the words that a model knows."""

import re
from collections.abc import Callable, Container, Mapping
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from redraft.text.dictionary import is_english, is_proper_noun
from redraft.text.tokens import STOP_WORDS

# Not part of an address, a link or an id. A capitalised word is matched only at the start, where it may be no name.
_PLAIN_WORD = re.compile(r"(?:^[A-Z]|(?<![^\s(\"])[a-z])[a-z]{3,24}(?=[,.!?:;)\"]*(?:\s|$))")
_BEFORE_A_NAME = re.compile(r"\b(?:name is|name's|named|called|i am|i'm|this is|mrs?|ms|dr|user ?name:?)\.? $", re.I)
_MAX_CORRECTIONS = 50  # lookups for one message, which bounds its cost


class SpellingCorrector:
    """Replaces a word that no dictionary has by the commonest known word one edit away, or an inflection of it."""

    def __init__(self, word_counts: Mapping[str, int], names: Container[str] = ()) -> None:
        self._word_counts = word_counts
        known = [
            word for word in word_counts if word.isascii() and word.isalpha() and len(word) > 2 and word not in names
        ]
        known.sort(key=lambda word: -word_counts[word])
        self._targets = [word + ending for ending in ("", "s", "ing", "ed") for word in known]
        self._find_correction = lru_cache(maxsize=1 << 14)(self._search_targets)

    def correct_text(self, text: str, is_protected: Callable[[str], bool] = lambda _: False) -> str:
        """`is_protected` is true for the words that are the conversation's names and values."""
        remaining = _MAX_CORRECTIONS

        def correct_word(match: re.Match[str]) -> str:
            nonlocal remaining
            word = match[0].lower()
            if word in self._word_counts or word in STOP_WORDS or is_protected(word) or not remaining:
                return match[0]
            remaining -= 1
            correction = self._find_correction(word)
            if not correction or _BEFORE_A_NAME.search(text, max(0, match.start() - 16), match.start()):
                return match[0]
            return correction.capitalize() if match[0][0].isupper() else correction

        return _PLAIN_WORD.sub(correct_word, text)

    def _search_targets(self, word: str) -> str | None:
        if is_english(word) or is_proper_noun(word):
            return None
        matches = process.extract(word, self._targets, scorer=OSA.distance, score_cutoff=1, limit=None)
        # Only an English word is a safe target: one edit joins many unrelated names, and words of other languages.
        return next((target for target, _, _ in matches if is_english(target)), None)
