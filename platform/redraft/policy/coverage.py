"""Checks that the evidence for a reply accounts for every part of the customer's message."""

import re
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

import numpy as np

from redraft.core.deadline import check_deadline
from redraft.slots.scene import Mention, Turn
from redraft.text.sentences import partition_sentences, split_sentences
from redraft.text.similarity import WordSet, get_word_weight, is_inability, is_negation
from redraft.text.tokens import Token, is_word, tokens, words

_UNRELATED_COSINE, _SYNONYM_COSINE = 0.2, 0.5  # between these, a word is partly covered
_NAME_WEIGHT, _VALUE_WEIGHT = 8.0, 3.0
_STOP_WORD_WEIGHTS = dict.fromkeys(
    ("where", "when", "why", "who", "no", "off", "can't"), 3.0
)  # these decide what is asked
_NEW_CLAUSE = re.compile(
    r",? (?:and|but|also|plus) (?=(?:also|how|what|where|when|why|can|could|do|does|is|are|i|my)\b)"
)
_INTRODUCES_ONESELF = re.compile(r"\b(?:i am|i'm|this is|name is|name's|it's|thanks,|regards,) $", re.I)


class Tolerance(NamedTuple):
    """How much of one clause may remain without evidence."""

    max_weight: float
    max_share: float
    min_weight: float = 2.0  # this much is tolerated whatever its share


class _Term(NamedTuple):
    word: str
    weight: float
    label: str = ""  # for a word of a value: how the logs would store a value of its kind


def find_uncovered_clause(
    message: Turn, evidence_words: Iterable[str], known_values: Set[object], tolerance: Tolerance
) -> str | None:
    """The first clause of `message` that `evidence_words` and the keys in `known_values` leave unexplained."""
    evidence = set(evidence_words)
    similar = WordSet(evidence)
    for start, end in _find_clauses(message.text):
        check_deadline()
        total = uncovered = 0.0
        for word, weight, label in _weigh_terms(message, start, end, known_values):
            similarity = 1.0 if label in evidence else similar.get_similarity(word)
            bounds = (0.98, 0.99) if label else (_UNRELATED_COSINE, _SYNONYM_COSINE)  # a value has no synonym
            total, uncovered = total + weight, uncovered + weight * float(np.interp(similarity, bounds, (1, 0)))
        if uncovered > tolerance.max_weight or uncovered > max(tolerance.max_share * total, tolerance.min_weight):
            return message.text[start:end]
    return None


def count_questions(message: Turn) -> int:
    """Of those that have a content word."""
    questions = (sentence for sentence in split_sentences(message.text) if sentence.endswith(("?", "？")))
    return sum(any(map(get_word_weight, words(question))) for question in questions)


def _find_clauses(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for sentence in partition_sentences(text):
        offset = start
        for end in (*(match.start() for match in _NEW_CLAUSE.finditer(sentence)), len(sentence)):
            yield start, (start := offset + end)


def _weigh_terms(message: Turn, start: int, end: int, known_values: Set[object]) -> Iterator[_Term]:
    mentions = [mention for mention in message.mentions if start <= mention.start < end]
    for token in tokens(message.text[start:end]):
        mention = _find_mention(token, start, mentions)
        if not is_word(token.term) or (is_negation(token.term) and not is_inability(token.term)):
            continue  # a denial is compared by polarity
        if mention and (mention.value.key in known_values or names_a_speaker(mention, message.text)):
            continue
        if mention is None or mention.value.kind == "phrase":
            yield _Term(token.term, _STOP_WORD_WEIGHTS.get(token.term) or get_word_weight(token.term))
        else:
            weight = _NAME_WEIGHT if mention.value.kind == "name" else _VALUE_WEIGHT
            yield _Term(token.term, weight / len(mention.value.text.split()), f"{{{mention.value.kind}}}")


def _find_mention(token: Token, offset: int, mentions: list[Mention]) -> Mention | None:
    return next((mention for mention in mentions if mention.start <= offset + token.start < mention.end), None)


def names_a_speaker(mention: Mention, text: str) -> bool:
    is_introduced = _INTRODUCES_ONESELF.search(text, max(0, mention.start - 12), mention.start)
    return (mention.value.kind == "name" and bool(is_introduced)) or any(h.origin == "speaker" for h in mention.holders)
