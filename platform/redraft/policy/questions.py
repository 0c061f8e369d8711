"""Tells a message from a question that it resembles, where the difference decides the answer."""

from itertools import pairwise

from redraft.slots.scene import Turn
from redraft.text.similarity import WordSet, get_word_weight, has_denial, has_negation
from redraft.text.tokens import STOP_WORDS, fold, stem, words, written_words

_TELLING_WEIGHT = 4.0
_SYNONYM_COSINE = 0.3
_OPPOSITES = [{"in", "out"}, {"on", "off"}, {"up", "down"}, {"before", "after"}, {"with", "without"}]


def asks_same_question(message: Turn, question: str) -> bool:
    """For a question that the team wrote a reply for, and that a matcher has found to be like `message`."""
    said, asked = words(message.text), words(question)
    if has_denial(said) and not has_negation(asked):
        return False
    return not _has_other_value(message, question) and not _has_exchanged_word(said, asked)


def _has_other_value(message: Turn, question: str) -> bool:
    """Whether the message has a name or a number in place of the question's own."""
    written = written_words(question)
    values = {fold(word) for word in written[1:] if word[0].isupper() or any(map(str.isdigit, word))} - STOP_WORDS
    stated = {word for one in message.mentions if one.value.kind != "phrase" for word in words(one.value.text)}
    return not values.issubset(words(message.text)) and not stated.issubset(map(fold, written))


def _has_exchanged_word(said: list[str], asked: list[str]) -> bool:
    """Whether a shared word has an unrelated neighbour in each, as in "gift wrapping" and "gift cards"."""
    said_set, asked_set = WordSet(said), WordSet(asked)
    asked_neighbours = dict(_list_neighbours(asked))
    for anchor, word in _list_neighbours(said):
        if (other := asked_neighbours.get(anchor)) is None or word in asked or other in said:
            continue
        is_unrelated = max(asked_set.get_similarity(word), said_set.get_similarity(other)) < _SYNONYM_COSINE
        if {word, other} in _OPPOSITES or (is_unrelated and min(map(get_word_weight, (word, other))) > _TELLING_WEIGHT):
            return True
    return False


def _list_neighbours(terms: list[str]) -> list[tuple[tuple[str, str], str]]:
    """For each content word's stem and each side, the word that stands there."""
    after = [((stem(first), "after"), second) for first, second in pairwise(terms) if first not in STOP_WORDS]
    before = [((stem(second), "before"), first) for first, second in pairwise(terms) if second not in STOP_WORDS]
    return after + before
