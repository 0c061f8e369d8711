"""A row's cells, read by their meanings."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from operator import itemgetter

from redraft.conversations.tables.columns import Columns
from redraft.conversations.tables.escapes import make_text_getter
from redraft.conversations.tables.table import Table
from redraft.conversations.times import date_order_of, parse_time

_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_TAG_SEPARATOR = re.compile(r"[,;|，\n]")


@dataclass(slots=True)
class Row:
    line: int
    cells: list[str]
    time: datetime | None
    side: str = ""  # a native role, or a key of `LEFT_OUT`


class RowReader:
    """Has one function for each meaning, from a row's cells to that column's, or to "" if the table has none."""

    def __init__(self, table: Table, columns: Columns) -> None:
        self.table, self.source = table, table.source
        self.columns = columns
        self.text, self.role, self.speaker = self.getter("text"), self.getter("role"), self.getter("speaker")
        self.order = self.getter("order")
        self.conversation, self.id, self.reply_to = map(self._id_getter, ("conversation", "id", "reply_to"))
        self._time, self._date, self._tags = self.getter("time"), self.getter("date"), self.getter("tags")
        self._date_order: str | None = self.source.options.date_order
        if self._date_order is None and "time" in columns.one:
            self._date_order = _date_order(table, columns.one.get("date", columns.one["time"]))
        self._spaced_tags = "tags" in columns.one and _are_spaced(table.sample(columns.one["tags"]))

    def getter(self, meaning: str) -> Callable[[list[str]], str]:
        if meaning in ("text", "question", "answer", "opening") and meaning in self.columns.one:
            return make_text_getter(self.table, self.columns.one[meaning])
        return itemgetter(self.columns.one[meaning]) if meaning in self.columns.one else lambda cells: ""

    def row(self, line: int, cells: list[str]) -> Row:
        """Raises `ValueError` for a time or an id that cannot be read."""
        for value in (self.conversation(cells), self.id(cells)):
            if "+" in value and _ROUNDED_ID.fullmatch(value):
                raise ValueError(f"a spreadsheet has rounded the id {value}: export the ids as text")
        time = self._time(cells)
        if date := self._date(cells):
            time = f"{date.removesuffix('T00:00:00')} {time}".strip()
        return Row(line, cells, parse_time(time, self._date_order))

    def authors(self, row: Row) -> list[str]:
        return [row.cells[column] for column in self.columns.authors]

    def customers(self, row: Row) -> list[str]:
        return [row.cells[column] for column in self.columns.customers]

    def tags(self, rows: list[Row]) -> list[str]:
        cells = dict.fromkeys(self._tags(row.cells) for row in rows)
        split = str.split if self._spaced_tags else _TAG_SEPARATOR.split
        return list(dict.fromkeys(tag for cell in cells for part in split(cell) if (tag := part.strip(" []'\""))))

    def _id_getter(self, meaning: str) -> Callable[[list[str]], str]:
        """pandas writes 17.0 for 17 in a column that has blanks."""
        get = self.getter(meaning)
        return (lambda cells: get(cells).removesuffix(".0")) if meaning in self.columns.one else get


def _date_order(table: Table, column: int) -> str | None:
    if all(cell[:4].isdigit() for cell in table.sample(column)):  # the year comes first
        return None
    return date_order_of(cells[column] for _, cells in table.rows())


def _are_spaced(cells: list[str]) -> bool:
    """Whether spaces separate tags (`vip late_delivery`) or are part of them (`late delivery`)."""
    whole = set(cells)
    if any(_TAG_SEPARATOR.search(cell) for cell in whole):
        return False
    return any("_" in word or word in whole for cell in whole if " " in cell for word in cell.split())
