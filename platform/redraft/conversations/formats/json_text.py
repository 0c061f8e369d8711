"""Finds the records in JSON text: one a line, in an array, or in an object that wraps an array."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, repeat
from typing import Any

from redraft.conversations.formats.records import Record, message_field, read_records
from redraft.conversations.limits import MAX_LINE_CHARS, TOO_DEEP, load_json
from redraft.conversations.report import FileReport
from redraft.conversations.source import Source, Transcript

_WRAPPER_KEYS = ("conversations", "data", "tickets", "results", "items", "records", "rows", "faq", "faqs", "articles")
_BETWEEN = re.compile(r"[\s,]*")
_ARRAY_A_LINE = re.compile(r"\[.*\] *\n\s*\[")
_SPREAD_OBJECT = re.compile(r'\{ *\n|\{.*[\[{,] *\n\s+["{\[]')


def read_json(source: Source) -> Iterator[Transcript]:
    source.report.format = "JSON Lines" if _is_lines(source) else "JSON"
    reporters = chain([source], repeat(replace(source, report=FileReport(""))))  # bad lines are counted once
    return read_records(
        source, lambda: ((line, one) for line, value in json_values(next(reporters)) for one in _unwrapped(value))
    )


def json_values(source: Source) -> Iterator[Record]:
    return _lines(source) if _is_lines(source) else _values(source, _is_array(source))


def _is_array(source: Source) -> bool:
    start = source.head.lstrip()
    return start.startswith("[") and not _ARRAY_A_LINE.match(start)


def _is_lines(source: Source) -> bool:
    return not _is_array(source) and not _SPREAD_OBJECT.match(source.head.lstrip())


def _lines(source: Source) -> Iterator[Record]:
    for number, line in source.filled_lines():
        try:
            yield number, load_json(line)
        except json.JSONDecodeError as error:
            source.reject(f"invalid JSON at column {error.colno}: {error.msg}", number)
        except ValueError as error:
            source.reject(f"invalid JSON: {error}", number)


def _values(source: Source, in_array: bool) -> Iterator[Record]:
    """Streams an array's items, or a run of objects, through a window that holds the largest that is allowed."""
    decoder = json.JSONDecoder()
    with source.open_text() as file:
        window = file.read(2 * MAX_LINE_CHARS)
        position = window.index("[") + 1 if in_array else 0
        line, counted = 1, 0
        while True:
            if len(window) - position < MAX_LINE_CHARS and (more := file.read(MAX_LINE_CHARS)):
                window, position, counted = window[counted:] + more, position - counted, 0
            position = gap.end() if (gap := _BETWEEN.match(window, position)) else position
            line, counted = line + window.count("\n", counted, position), position
            if in_array and window.startswith("]", position):
                if window[position + 1 :].strip():
                    raise source.error("invalid JSON: there is text after the end of the array", line)
                return
            if position == len(window) and not in_array:
                return
            try:
                value, position = decoder.raw_decode(window, position)
            except json.JSONDecodeError as error:
                cause = f", or a record of more than {MAX_LINE_CHARS:,} characters" if file.read(1) else ""
                line += window.count("\n", counted, error.pos)
                raise source.error(f"invalid JSON ({error.msg}){cause}", line) from None
            except (RecursionError, ValueError) as error:
                raise source.error(TOO_DEEP if isinstance(error, RecursionError) else str(error), line) from None
            yield line, value


def _unwrapped(value: Any) -> list[Any]:
    """The records in `{"tickets": [...], "count": 2}`, or else the value itself."""
    if isinstance(value, dict) and "messages" not in value:
        for name in _WRAPPER_KEYS:
            items = value.get(name)
            if items and isinstance(items, list) and (name != "conversations" or message_field(items[0])):
                return items
    return [value]
