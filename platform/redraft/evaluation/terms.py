"""F1 over the terms that two replies mention: activities, or entities."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from redraft.conversations.schema import Conversation
from redraft.conversations.source import text_source
from redraft.errors import DataError
from redraft.evaluation.measures import Measure, mean, ratio
from redraft.slots.records import read_facts, read_result
from redraft.text.overlap import set_f1
from redraft.text.tokens import CJK, STOP_WORDS

Term = tuple[str, ...]

_PART = re.compile(rf"\d+|[{CJK}]|[^\W\d{CJK}]+")  # so that 10am is 10 am
_LONGEST = 16


def as_terms(texts: Iterable[str]) -> set[Term]:
    return {term for text in texts if (term := tuple(_PART.findall(text.lower())))}


def read_terms(path: str | Path, encoding: str = "utf-8") -> set[Term]:
    """One a line."""
    with text_source(path, encoding) as source:
        terms = as_terms(line for _, line in source.filled_lines())
    if not terms:
        raise DataError(f"{path} lists no terms")
    return terms


def fact_terms(prompt: Conversation) -> set[Term]:
    results = [read_facts(prompt.facts), *(read_result(m.content) for m in prompt.messages if m.role == "tool")]
    values = (text for result in results for record in result.records for _, text in record)
    return as_terms(text for text in values if text.lower() not in STOP_WORDS)


def mentioned(text: str, *lists: set[Term]) -> set[Term]:
    """From the left, the longest term at each place."""
    parts, found, start = _PART.findall(text.lower()), set(), 0
    while start < len(parts):
        spans = (tuple(parts[start:end]) for end in range(min(start + _LONGEST, len(parts)), start, -1))
        term = next((span for span in spans if any(span in terms for terms in lists)), ())
        found.add(term)
        start += len(term) or 1
    return found - {()}


def per_response_f1(ours: Sequence[set[Term]], logged: Sequence[set[Term]]) -> Measure:
    """The mean over the logged replies that mention a term. Inventing one elsewhere costs nothing."""
    return mean([set_f1(a, b) if b else None for a, b in zip(ours, logged, strict=True)])


def micro_f1(ours: Sequence[set[Term]], logged: Sequence[set[Term]]) -> Measure:
    pairs = list(zip(ours, logged, strict=True))
    return ratio([2 * len(a & b) for a, b in pairs], [len(a) + len(b) for a, b in pairs])
