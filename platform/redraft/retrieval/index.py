"""What a search back end must do. Text is tokenised before it gets here, and is indexed on whitespace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol


@dataclass(frozen=True)
class Documents:
    """Parallel columns of space-separated terms. A document is known by its row."""

    context: Sequence[str]
    reply: Sequence[str]
    tags: Sequence[str]
    own_rows: Sequence[int] | None = None  # ascending; by default they count from 0

    @property
    def rows(self) -> Sequence[int]:
        return range(len(self.reply)) if self.own_rows is None else self.own_rows


@dataclass(frozen=True)
class Query:
    """The boosted sum of BM25 over both fields, among documents that have every tag."""

    size: int
    context: Mapping[str, float] = field(default_factory=dict)
    reply: Mapping[str, float] = field(default_factory=dict)
    tags: Sequence[str] = ()
    untagged_only: bool = False


class Hit(NamedTuple):
    row: int
    score: float


class Index(Protocol):
    def search(self, queries: Sequence[Query]) -> list[list[Hit]]:
        """The best documents that match at least one term, best first; of equal scores, the lowest row first.

        Scores compare within one list only. Raises `IndexUnavailableError` if the back end does not answer.
        """
        ...

    def add(self, documents: Documents) -> None:
        """The next search finds them."""
        ...

    def restore(self) -> None:
        """Loads again whatever the back end has lost."""
        ...

    def check(self) -> None:
        """Raises `IndexUnavailableError` unless a search would be answered."""
        ...
