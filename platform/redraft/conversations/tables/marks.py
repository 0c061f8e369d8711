"""Finds the rows of a table that are private, drafts, archived, deleted or written by a machine."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from redraft.conversations import visibility
from redraft.conversations.tables.rows import Row, RowReader
from redraft.conversations.tables.table import SAMPLE_ROWS, Cells, Table
from redraft.conversations.visibility import Marker
from redraft.conversations.vocabulary import AUTOMATIC_ROLES, YES, is_machine_flag, is_system_type, key, normalize_value

_PUBLICATION_WORD = re.compile("(?<!over)draft|publish")
_EXCLUDED_TAGS = {"draft", "unpublished", "archived", "deleted", "internal", "internalonly", "private"}
_MAX_DISTINCT_VALUES = 1000


class Marks:
    """Sets `Row.side` to a key of `LEFT_OUT` where a column excludes the row."""

    def __init__(self, table: Table, reader: RowReader) -> None:
        self.table, self.reader, self.columns = table, reader, reader.columns
        self.overrides = dict(table.source.options.visibility_overrides)
        self.automatic = reader.getter("automatic")
        self.markers = {column: self._resolve_status(column, marker) for column, marker in self.columns.markers.items()}
        self.message_types = [column for column in self.markers if self._is_message_type(column)]
        tags = self.columns.one.get("tags")
        is_tag_list = tags is not None and key(table.header[tags]) in ("tag", "tags", "labels")
        self.faq_tags = tags if is_tag_list and self.columns.is_faq else None
        self._get_verdict = lru_cache(maxsize=1024)(self._compute_verdict)

    def apply(self, row: Row) -> None:
        if exclusion := self._find_exclusion(row):
            row.side, column = exclusion
            self.table.source.report.note_exclusion(row.side, self.table.header[column])
        elif row.side == "system" or key(self.automatic(row.cells)) in YES or self._is_from_machine(row):
            row.side = "automatic"

    def _find_exclusion(self, row: Row) -> tuple[str, int] | None:
        unknown = []
        for column, marker in self.markers.items():
            verdict = self._get_verdict(column, row.cells[column], row.side == "user")
            if verdict is None:
                unknown.append(column)
            elif verdict and not (visibility.is_note_type(marker, row.cells[column]) and self._allows_note(row)):
                return verdict, column
        if unknown and row.side in ("user", "assistant", ""):
            column = unknown[0]
            others = (cell for cell in self.table.sample(column) if self._get_verdict(column, cell, False) is None)
            problem = visibility.describe_unknown_values(self.table.header[column], [row.cells[column], *others])
            raise self.table.source.error(problem, row.line)
        if self.faq_tags is not None:
            marker = Marker(key(self.table.header[self.faq_tags]), "type")
            for tag in _EXCLUDED_TAGS.intersection(map(key, self.reader.tags([row]))):
                if visibility.get_override(marker, tag, self.overrides) is not False:
                    return visibility.get_word_verdict(tag) or "deleted", self.faq_tags
        return None

    def _compute_verdict(self, column: int, text: str, is_customer: bool) -> str | None:
        return visibility.get_verdict(self.markers[column], text, self.overrides, is_customer)

    def _allows_note(self, row: Row) -> bool:
        fields = [(marker, row.cells[column]) for column, marker in self.markers.items()]
        return visibility.allows_note(fields, self.overrides)

    def _is_from_machine(self, row: Row) -> bool:
        if any(is_system_type(row.cells[column]) for column in self.message_types):
            return True
        if row.side == "user":
            return any(is_machine_flag(self.table.header[column], row.cells[column]) for column in self.columns.bots)
        return any(
            marker.type == "type" and key(row.cells[column]) in AUTOMATIC_ROLES
            for column, marker in self.markers.items()
        )

    def _is_message_type(self, column: int) -> bool:
        """A type that is constant within each conversation is the ticket's category, which may well be `System`."""
        if self.markers[column].type != "type" or self.columns.has_pairs:
            return False
        return self._survey_column(column, islice(self.table.rows(), SAMPLE_ROWS))[1]

    def _resolve_status(self, column: int, marker: Marker) -> Marker:
        """Decides whether a status is the ticket's, which may have any value, or the row's, which must be known."""
        if marker.type != "status" or marker.subject in ("ticket", "unknown"):
            return marker
        values, is_varying = self._survey_column(column, self.table.rows())
        has_published = bool(values & visibility.PUBLISHED_WORDS)
        if not (self.columns.is_faq and has_published) and ("", "") not in self.overrides:
            self._set_default_override(marker, "", is_private=False)
        if self.columns.is_article and values <= {"1", "2"}:  # Freshdesk's codes
            self._set_default_override(marker, "1", is_private=True)
            self._set_default_override(marker, "2", is_private=False)
        if marker.subject or has_published or self.table.source.options.is_faq:
            return marker
        is_per_ticket = not (is_varying or self.columns.is_faq or any(map(_PUBLICATION_WORD.search, values)))
        return marker._replace(subject="ticket") if is_per_ticket or values & visibility.TICKET_STATUSES else marker

    def _set_default_override(self, marker: Marker, value: str, is_private: bool) -> None:
        if visibility.get_override(marker, value, self.overrides) is None:
            self.overrides[marker.field, value] = is_private

    def _survey_column(self, column: int, rows: Iterable[Cells]) -> tuple[set[str], bool]:
        """The column's normalized values other than blanks, and whether they vary within a conversation."""
        values: set[str] = set()
        first_values: dict[str, str] = {}
        is_varying = False
        for _, cells in rows:
            value, conversation = normalize_value(cells[column]), self.reader.conversation(cells)
            if value and len(values) < _MAX_DISTINCT_VALUES:
                values.add(value)
            if value and not is_varying and (conversation or not self.columns.has_pairs):
                is_varying = first_values.setdefault(conversation, value) != value
        return values, is_varying
