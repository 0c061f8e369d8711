"""Records from JSON or Parquet. Chats are read as they are, and anything else is laid out as a table."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from redraft.conversations.formats.chats import ChatReader, is_chat_message
from redraft.conversations.formats.kvret import is_kvret, read_kvret
from redraft.conversations.json_markers import flatten_record
from redraft.conversations.source import Source, Transcript
from redraft.conversations.tables.reader import read_table
from redraft.conversations.tables.table import Cells, Table, cell_text
from redraft.conversations.visibility import find_marker
from redraft.conversations.vocabulary import key

Record = tuple[int, Any]  # its position in the file, and its value

_MESSAGE_FIELDS = ("messages", "conversations", "conversation", "comments", "threads", "turns", "dialog", "dialogue")
_TICKET_FIELDS = ("subject", "title", "description", "tags", "labels", "brand", "customer", "requester", "contact")


def message_field(record: Any) -> str | None:
    if isinstance(record, dict):
        return next((name for name in _MESSAGE_FIELDS if isinstance(record.get(name), list)), None)
    return None


def read_records(source: Source, read: Callable[[], Iterable[Record]]) -> Iterator[Transcript]:
    """The first record shows the layout. Each call of `read` starts again."""
    records = iter(read())
    first = next(records, None)
    if first is None:
        return
    if is_kvret(first[1]):
        yield from read_kvret(source, chain([first], records))
        return
    if _is_chat(first[1]):
        chats = ChatReader(source)
        for line, record in chain([first], records):
            yield from chats.read(line, record, message_field(record))
        return
    header: dict[str, None] = {}
    for line, record in chain([first], records):
        if not isinstance(record, dict):
            source.reject("expected an object", line)
        for row in _flat_rows(line, record):
            header.update(dict.fromkeys(row))

    def rows() -> Iterator[Cells]:
        for number, (line, record) in enumerate(read(), 1):
            for row in _flat_rows(number, record):
                yield line, [cell_text(row.get(name)) for name in header]

    yield from read_table(Table(source, list(header), rows))


def _is_chat(record: Any) -> bool:
    if not isinstance(record, dict):
        return True
    field = message_field(record)
    if field is None:
        return "messages" in record  # a malformed conversation, which the schema will explain
    return all(map(is_chat_message, record[field][:1]))


def _flat_rows(number: int, record: Any) -> Iterator[dict[str, Any]]:
    """A flat record is one row. A ticket is a row for each of its comments, with what they share."""
    if not isinstance(record, dict):
        return
    field = message_field(record)
    if field is None:
        yield flatten_record(record)
        return
    flat = flatten_record({name: value for name, value in record.items() if name != field})
    shared = {name: value for name, value in flat.items() if key(name).startswith(_TICKET_FIELDS)}
    for name, value in flat.items():
        if (marker := find_marker(name)) and marker.type != "type" and marker.subject in (None, "ticket"):
            shared[name if marker.subject else f"ticket.{name}"] = value
    ids = (flat.get(name) for name in ("id", "ticket_id", "conversation_id"))
    shared["conversation_id"] = next((name for name in ids if name is not None), f"record-{number}")
    shared["ticket_created_at"] = flat.get("created_at", flat.get("time"))
    for comment in record[field]:
        yield shared | (flatten_record(comment) if isinstance(comment, dict) else {"text": comment})
