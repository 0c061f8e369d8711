"""A table's rows as conversations: one pair a row, or one message a row."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from redraft.conversations.cleaning.markup import plain_text
from redraft.conversations.limits import encodable
from redraft.conversations.source import Transcript
from redraft.conversations.tables import grouping, response_selection
from redraft.conversations.tables.columns import choose_columns
from redraft.conversations.tables.marks import Marks
from redraft.conversations.tables.rows import Row, RowReader
from redraft.conversations.tables.sides import Sides
from redraft.conversations.tables.table import Table
from redraft.conversations.times import UNDATED
from redraft.conversations.vocabulary import LEFT_OUT, identity, real_name


def read_table(table: Table) -> Iterator[Transcript]:
    if response_selection.matches(table):
        return response_selection.read(table)
    return _TableReader(table).transcripts()


class _TableReader:
    def __init__(self, table: Table) -> None:
        self.table, self.source = table, table.source
        self.source.is_table = True
        self.columns = choose_columns(table)
        self.reader = RowReader(table, self.columns)
        self.marks = Marks(table, self.reader)
        self.has_updates = "event" in table.header and "message_created" in table.sample(table.header.index("event"))
        self.question, self.input, self.answer = map(self.reader.getter, ("question", "input", "answer"))
        self.customer_name, self.agent_name = map(self.reader.getter, ("customer_name", "agent_name"))
        self.subject, self.opening = map(self.reader.getter, ("subject", "opening"))

    def transcripts(self) -> Iterator[Transcript]:
        reader, has_pairs = self.reader, self.columns.has_pairs
        self.source.report.format += ", one pair a row" if has_pairs else ", one message a row"
        sizes, roles = self._survey()
        if has_pairs:
            for rows in grouping.by_conversation(self._rows(), reader, sizes):
                name = reader.conversation(rows[0].cells) or reader.id(rows[0].cells)
                yield from self._transcript(name, rows, self._pairs(rows))
            return
        sides = Sides(self.table, reader, roles)
        if "conversation" in self.columns.one:
            for rows in grouping.by_conversation(self._rows(), reader, sizes):
                kept = self._classify(self._with_text(rows), sides)
                yield from self._transcript(reader.conversation(rows[0].cells), rows, self._messages(kept))
        else:
            for tree in grouping.by_reply_links(self._rows(), reader):
                self._classify([row for row in tree if reader.text(row.cells)], sides)
                for name, rows in grouping.branches(tree, reader):
                    yield from self._transcript(name, rows, self._messages(self._with_text(rows)))
        sides.check_both_spoke()

    def _survey(self) -> tuple[Counter[str], set[str]]:
        """A first pass, for the rows in each conversation and the words in the role column."""
        sizes: Counter[str] = Counter()
        roles = set()
        if self.columns.one.keys() & {"conversation", "role"}:
            for _, cells in self.table.rows():
                sizes[self.reader.conversation(cells)] += 1
                if self.reader.text(cells):
                    roles.add(self.reader.role(cells))
        return sizes, roles

    def _rows(self) -> Iterator[Row]:
        for line, cells in self.table.rows(report=True):
            try:
                yield self.reader.row(line, cells)
            except ValueError as error:
                self.source.reject(str(error), line)

    def _with_text(self, rows: list[Row]) -> list[Row]:
        kept, seen = [], set()
        # A webhook log repeats a message each time that it is edited, delivered or deleted.
        latest = {self.reader.id(row.cells): row for row in sorted(rows, key=lambda row: row.line) if self.has_updates}
        for row in rows:
            text, name = self.reader.text(row.cells), self.reader.id(row.cells)
            if not text:
                self.source.skip("no text", row.line)
            elif name and ((signature := tuple(row.cells)) in seen or latest.get(name, row) is not row):
                self.source.skip("duplicate row", row.line)
            else:
                kept.append(row)
                if name:
                    seen.add(signature)
        return kept

    def _classify(self, rows: list[Row], sides: Sides) -> list[Row]:
        sides.assign(rows)
        for row in rows:
            self.marks.apply(row)
        return rows

    def _messages(self, rows: list[Row]) -> list[dict[str, Any]]:
        messages: list[dict[str, Any]] = []
        for row in rows:
            if row.side in LEFT_OUT:
                self.source.skip(LEFT_OUT[row.side], row.line)
            else:
                messages.append(self._message(row.side, self.reader.text(row.cells), row))
        if messages and messages[0]["role"] == "assistant":  # the ticket's description is not among its comments
            opening = self.opening(rows[0].cells)
            if opening and opening != messages[0]["content"]:
                messages.insert(0, {"role": "user", "content": opening, "name": None})
        return self._without_shared_names(messages)

    def _pairs(self, rows: list[Row]) -> list[dict[str, Any]]:
        messages = []
        for row in rows:
            self.marks.apply(row)
            question = f"{self.question(row.cells)}\n{self.input(row.cells)}".strip() or self.subject(row.cells)
            answer = self.answer(row.cells)
            if row.side in LEFT_OUT:
                self.source.skip(LEFT_OUT[row.side], row.line)
            elif not (question and answer) and len(rows) == 1:
                self.source.skip("no answer" if question else "no question", row.line)
            else:
                texts = (("user", question), ("assistant", answer))
                messages += [self._message(role, text, row) for role, text in texts if text]
        return self._without_shared_names(messages)

    def _message(self, role: str, text: str, row: Row) -> dict[str, Any]:
        name = _display_name(self.reader.speaker(row.cells))
        if not name or "@" in name or name.isdigit() or self.columns.has_pairs:
            named = self.customer_name if role == "user" else self.agent_name
            name = _display_name(named(row.cells)) or name
        return {"role": role, "content": text, "name": name if role != "tool" else None}

    @staticmethod
    def _without_shared_names(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """A name on both sides, as in a `user` column, says whose conversation it is and not who wrote the row."""
        customers = {message["name"] for message in messages if message["role"] == "user"}
        for message in messages:
            if message["role"] == "assistant" and message["name"] in customers:
                message["name"] = None
        return messages

    def _transcript(self, name: str, rows: list[Row], messages: list[dict[str, Any]]) -> Iterator[Transcript]:
        if not messages:
            return
        times = [row.time for row in rows if row.time and row.time.year != UNDATED.year]
        fields: dict[str, Any] = {"id": name or None, "messages": messages, "customer": self._customer(rows)}
        fields |= {"time": min(times, default=None), "tags": self.reader.tags(rows)}
        yield Transcript(rows[0].line, fields, self.subject(rows[0].cells))

    def _customer(self, rows: list[Row]) -> str | None:
        asking = rows if self.columns.has_pairs else [row for row in rows if row.side == "user"]
        for columns, among in ((self.columns.customers, rows), (self.columns.authors, asking)):
            for column in columns:
                for row in among:
                    if customer := identity(row.cells[column]):
                        return customer
        return None


@lru_cache(maxsize=4096)
def _display_name(label: str) -> str | None:
    """`Ana Ruiz <ana@x.org>` is Ana Ruiz. A short number is no name: it would be found in amounts and dates."""
    label = " ".join(plain_text(encodable(label)).split())
    name = real_name(label.partition("<")[0].strip(' "') or label.strip("<>"))
    return None if name and name.isdigit() and len(name) < 5 else name
