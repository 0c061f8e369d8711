"""Unfolds timetables, forecasts and short lists, so that one template serves every day and can quote one item."""

import re
from collections.abc import Iterator

from redraft.slots.records import Fields, Result

DAY, ENTRY = "day", "day_entry"

_WEEKDAY = re.compile(r"(?:(.+)_)?((?:mon|tues|wednes|thurs|fri|satur|sun)day)(?:_(.+))?")
_MAX_ITEMS = 4
_MAX_LIST_CHARS = 80


def unfolded(result: Result) -> Result:
    """Of two fields with one value, the first gets the slot, so what is unfolded goes first."""
    rows = [[*_items(row), *row] for record in result.records for row in _by_day(record)]
    return Result(rows, result.count)


def _by_day(record: Fields) -> list[Fields]:
    """`{shop, monday: a, tuesday: b}` is two rows of `{shop, day, day_entry}`."""
    shared: Fields = []
    days: dict[str, Fields] = {}
    for field, text in record:
        if "day" in field and (match := _WEEKDAY.fullmatch(field)):
            prefix, day, suffix = match.groups()
            days.setdefault(day, []).append(("_".join(filter(None, (prefix, suffix))) or ENTRY, text))
        else:
            shared.append((field, text))
    return [[(DAY, day), *shared, *entries] for day, entries in days.items()] if len(days) > 1 else [record]


def _items(row: Fields) -> Iterator[tuple[str, str]]:
    """The parts of `snow, low of 60F`, by place. A name or an address starts otherwise, and stays whole."""
    for field, text in row:
        if text[0].islower() and len(text) <= _MAX_LIST_CHARS and 0 < text.count(", ") < _MAX_ITEMS:
            yield from ((f"{field}_{place}", item) for place, item in enumerate(text.split(", "), 1) if item)
