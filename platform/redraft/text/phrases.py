"""Finds known runs of words in a text, whatever their case and the punctuation between them."""

from collections.abc import Iterable, Iterator, Sequence

from redraft.text.tokens import Token

Phrase = tuple[str, ...]

_PREFIX_LENGTH = 4  # a longer phrase is compared only where its first words occur
# Per text, for those longer phrases. Only a text that repeats a prefix hundreds of times reaches it, and the cost of
# such a text would otherwise be cubic in its length.
_MAX_COMPARED_WORDS = 50_000


class Phrases:
    def __init__(self, phrases: Iterable[Phrase] = ()) -> None:
        self._phrases: set[Phrase] = set()
        self._short_lengths: dict[str, set[int]] = {}  # by first word
        self._long_lengths: dict[Phrase, set[int]] = {}  # by prefix
        for phrase in phrases:
            self.add(phrase)

    def add(self, phrase: Phrase) -> None:
        self._phrases.add(phrase)
        self._short_lengths.setdefault(phrase[0], set()).add(min(len(phrase), _PREFIX_LENGTH))
        if len(phrase) > _PREFIX_LENGTH:
            self._long_lengths.setdefault(phrase[:_PREFIX_LENGTH], set()).add(len(phrase))

    def find(self, words: Sequence[Token]) -> Iterator[tuple[int, int, Phrase]]:
        """Start, end and phrase of every occurrence, within `_MAX_COMPARED_WORDS`. They may overlap."""
        terms = tuple([word[0] for word in words])
        budget = _MAX_COMPARED_WORDS
        for first, short_lengths in enumerate(map(self._short_lengths.get, terms)):
            if not short_lengths:
                continue
            long_lengths = self._long_lengths.get(terms[first : first + _PREFIX_LENGTH], ()) if budget > 0 else ()
            budget -= sum(long_lengths)
            for length in (*short_lengths, *long_lengths):
                if (phrase := terms[first : first + length]) in self._phrases:
                    yield words[first].start, words[first + len(phrase) - 1].end, phrase
