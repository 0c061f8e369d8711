"""Reads a file of records: CSV or its kin, JSON Lines, or a JSON array."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from redraft.conversations import limits
from redraft.conversations.formats.delimited import delimited_rows
from redraft.conversations.formats.json_text import json_values
from redraft.conversations.source import Source
from redraft.conversations.tables.table import TITLE_ROWS

Record = dict[str, Any]


def read_records(source: Source) -> Iterator[tuple[int, Record]]:
    """Each with its line. An empty cell is no fact, and an empty row no record."""
    is_json = source.suffix in (".json", ".jsonl", ".ndjson") or source.head.lstrip().startswith(("{", "["))
    return _from_json(source) if is_json else _from_table(source)


def _from_json(source: Source) -> Iterator[tuple[int, Record]]:
    for line, record in json_values(source):
        if not isinstance(record, dict):
            raise source.error("a record is a JSON object", line)
        try:
            if record:
                yield line, limits.portable(record)
        except ValueError as error:
            raise source.error(str(error), line) from None


def _from_table(source: Source) -> Iterator[tuple[int, Record]]:
    delimiter = max(",;\t|", key=lambda mark: _cells_in_even_rows(source.head, mark))
    rows = ((line, cells) for line, raw in delimited_rows(source, delimiter) if any(cells := [*map(str.strip, raw)]))
    top = list(islice(rows, TITLE_ROWS))
    filled = [sum(map(bool, cells)) for _, cells in top]
    start = next((place for place, count in enumerate(filled) if 2 * count > max(filled)), 0)  # below any title
    table = chain(top[start:], rows)
    line, header = next(table, (1, []))
    if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
        raise source.error(f"two columns are named {repeated[0]!r}", line)
    numbering = int(header[:1] == [""])  # a data frame's row numbers
    for line, cells in table:
        record = {name: cell for name, cell in zip(header, cells, strict=False) if name and cell}
        if len(record) < sum(map(bool, cells[numbering:])):
            raise source.error("a cell has no column name above it; is a comma unquoted?", line)
        if record:
            yield line, record


def _cells_in_even_rows(head: str, delimiter: str) -> int:
    widths = Counter(map(len, islice(csv.reader(io.StringIO(head), delimiter=delimiter), TITLE_ROWS)))
    return max((width * rows for width, rows in widths.items() if width > 1), default=0)
