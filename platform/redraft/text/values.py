"""Typed values, and when two spellings are the same value."""

from collections.abc import Hashable
from decimal import Decimal
from typing import Literal, NamedTuple

from redraft.text.tokens import words

# A "name" is guarded wherever it stands. A "phrase" is ordinary words that happen to be a field's value ("economy").
Kind = Literal["number", "amount", "id", "time", "date", "phone", "email", "url", "address", "name", "phrase"]


class Clock(NamedTuple):
    hour: int  # 0 to 11
    minute: int
    pm: bool | None


class Day(NamedTuple):
    day: int
    month: int | None
    year: int | None


class Quantity(NamedTuple):
    number: Decimal
    currency: str | None


class Value(NamedTuple):
    """Values can be the same only if their keys are equal; `parsed` has the details that must not conflict."""

    kind: Kind
    text: str
    key: Hashable
    parsed: Clock | Day | Quantity | None = None

    def same_as(self, other: "Value") -> bool:
        if self.parsed is None or other.parsed is None or self.parsed == other.parsed:
            return self.key == other.key
        for own, theirs in zip(self.parsed, other.parsed, strict=False):  # a third of the cost of `all`
            if own != theirs and own is not None and theirs is not None:
                return False
        return self.key == other.key


class Span(NamedTuple):
    start: int
    end: int
    value: Value


def worded(kind: Kind, text: str) -> Value:
    """A value that is known by its words, whatever their case and punctuation."""
    return Value(kind, text, tuple(words(text)))
