"""A table is a header and rows of text, whatever file it came from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, time
from functools import cached_property
from itertools import dropwhile, islice
from typing import Any

from redraft.conversations.options import ReadOptions
from redraft.conversations.source import Source
from redraft.conversations.tables.headers import KNOWN
from redraft.conversations.vocabulary import key

Cells = tuple[int, list[str]]  # a row's position in its file, and its cells

TITLE_ROWS = 30  # how far down a header is looked for
SAMPLE_ROWS = 1000


@dataclass
class Table:
    source: Source
    header: list[str]
    read: Callable[[], Iterable[Cells]]  # the rows below the header; each call starts again
    is_grid: bool = False  # delimited text or a worksheet, as opposed to JSON or Parquet

    def rows(self, report: bool = False) -> Iterator[Cells]:
        """Trimmed rows as wide as the header. Of the passes over a table, one reports the rows it leaves out."""
        width = len(self.header)
        for line, raw in self.read():
            cells = list(map(str.strip, raw))
            if len(cells) != width:
                if any(cells[width:]):
                    if report:
                        problem = f"{len(cells)} cells under {width} headers: put quotes around text with a separator"
                        self.source.reject(problem, line)
                    continue
                cells = (cells + [""] * width)[:width]
            if any(cells) and cells != self.header:
                yield line, cells
            elif report:
                self.source.skip("repeated header" if any(cells) else "empty row", line)

    @cached_property
    def _sample(self) -> list[Cells]:
        return list(islice(self.rows(), SAMPLE_ROWS))

    def sample(self, column: int) -> list[str]:
        """A column's first cells, by which its meaning is checked."""
        return [cells[column] for _, cells in self._sample]


def known_headers(cells: Sequence[str], options: ReadOptions) -> int:
    """How many cells are usual column names, or ones that an option gave."""
    keys = {key(cell) for cell in cells if len(cell) < 100 and not cell.endswith(("?", "!", "？"))} - {""}
    return len(keys & KNOWN) + 2 * len(keys & set(map(key, options.columns.values())))


def find_header(top: Sequence[Cells], options: ReadOptions) -> Cells:
    """The row that names the columns, below any title: the first with the most known names, or else the widest."""
    best = max(top, key=lambda row: known_headers(row[1], options))
    if known_headers(best[1], options) >= 2:
        return best
    return max(top, key=lambda row: sum(bool(cell.strip()) for cell in row[1]))


def below_header(source: Source, header: Cells, read: Callable[[], Iterable[Cells]]) -> Table:
    line, names = header
    if line > 1:
        source.report.note(f"The header is on {source.unit} {line}; what is above it was left out.")
    names = [name.strip() for name in names]
    return Table(source, names, lambda: dropwhile(lambda row: row[0] <= line, read()), is_grid=True)


def cell_text(value: Any) -> str:
    """A typed cell, as it would be in a CSV file."""
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    if isinstance(value, bytes):  # some writers store Parquet's text without marking it as text
        return value.decode(errors="replace")
    if value is None or value != value:  # the second is NaN
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, list):
        return ", ".join(cell_text(item) for item in value if not isinstance(item, dict | list))
    return str(value)
