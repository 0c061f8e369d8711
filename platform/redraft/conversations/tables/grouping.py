"""Gathers rows into conversations, by a conversation's id or by reply links, and puts them in order."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any

from redraft.conversations.tables.rows import Row, RowReader
from redraft.conversations.vocabulary import LEFT_OUT

_NUMBERED = re.compile(r"(\D*)(\d{1,30})(?:\.0)?")


def by_conversation(rows: Iterable[Row], reader: RowReader, sizes: Counter[str]) -> Iterator[list[Row]]:
    """Yields each conversation as its last row arrives, so a sorted file is never held in memory."""
    waiting: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        name = reader.conversation(row.cells)
        if name:
            waiting[name].append(row)
            if len(waiting[name]) == sizes[name]:
                yield in_order(waiting.pop(name), reader)
        elif reader.columns.has_pairs:
            yield [row]
        elif reader.text(row.cells):
            reader.source.reject("the row has no conversation id", row.line)
        else:
            reader.source.skip("no text", row.line)
    for short in waiting.values():  # these lost an invalid row
        yield in_order(short, reader)


def in_order(rows: list[Row], reader: RowReader) -> list[Row]:
    """Sorts by position, then time, then reply links, then id, then the order of the file.

    Each sort is stable, and one that some row has no value for is left out.
    """
    if len(rows) == 1:
        return rows
    times = [row.time for row in rows if row.time]
    if times and times[0] > times[-1] and all(earlier >= later for earlier, later in pairwise(times)):
        rows = rows[::-1]  # the export has the newest first, and so have its ties
    if "id" in reader.columns.one:
        rows = _by_number(rows, reader.id)
    if "reply_to" in reader.columns.one:
        rows = _sorted_by(rows, _depths(rows, reader))
    if times:
        latest = min(times)  # a row without a time stays after the one before it
        rows = _sorted_by(rows, [latest := row.time or latest for row in rows])
    return _by_number(rows, reader.order) if "order" in reader.columns.one else rows


def by_reply_links(rows: Iterable[Row], reader: RowReader) -> Iterator[list[Row]]:
    """Yields each tree of replies, every row after the one it answers."""
    by_id: dict[str, Row] = {}
    for row in rows:
        name = reader.id(row.cells)
        if name and by_id.setdefault(name, row) is row:
            continue
        if not reader.text(row.cells) or (name and by_id[name].cells == row.cells):
            reader.source.skip("duplicate row" if name else "no text", row.line)
        else:
            reader.source.reject("the row's id is missing or is used twice", row.line)
    children = _children(by_id.values(), reader)
    for root in [row for row in by_id.values() if reader.reply_to(row.cells) not in by_id]:
        tree = [root]
        for row in tree:
            tree += children.pop(reader.id(row.cells), [])
        yield tree
    for unreached in children.values():
        for row in unreached:
            if reader.reply_to(row.cells) in by_id:
                reader.source.reject("the reply links go round in a circle", row.line)


def branches(tree: list[Row], reader: RowReader) -> Iterator[tuple[str, list[Row]]]:
    """Splits a tree into conversations, with their ids, in which every reply appears once.

    One author's answers to the same message are one turn. The earliest turn carries the conversation on, and each
    other one starts a new conversation from the turn that it answers.
    """
    children = _children(tree, reader)
    pending: list[tuple[list[Row], list[Row]]] = [([], tree[:1])]
    for context, turn in pending:
        name, branch, spoken = reader.id(turn[0].cells), list(context), context
        while turn:
            branch += turn
            spoken = spoken if turn[0].side in LEFT_OUT else turn
            turns: defaultdict[tuple[str, ...], list[Row]] = defaultdict(list)
            answers = [child for row in turn for child in children.get(reader.id(row.cells), [])]
            for row in in_order(answers, reader) if answers else ():
                turns[row.side, *reader.authors(row)].append(row)
            turn, *others = sorted(turns.values(), key=lambda rows: rows[0].side in LEFT_OUT) or [[]]
            pending += [(spoken, other) for other in others]
        yield name, branch


def _children(rows: Iterable[Row], reader: RowReader) -> dict[str, list[Row]]:
    children = defaultdict(list)
    for row in rows:
        children[reader.reply_to(row.cells)].append(row)
    return dict(children)


def _depths(rows: list[Row], reader: RowReader) -> list[int]:
    """How many replies each row is from the start of its thread; all zero unless the rows form one thread."""
    children, ids = _children(rows, reader), {reader.id(row.cells) for row in rows} - {""}
    reached = [(row, 0) for row in rows if reader.reply_to(row.cells) not in ids]
    if len(reached) != 1:
        return [0] * len(rows)
    for row, depth in reached:
        if name := reader.id(row.cells):
            reached += [(child, depth + 1) for child in children.pop(name, [])]
    depths = {id(row): depth for row, depth in reached}
    return [depths.get(id(row), 0) for row in rows]


def _by_number(rows: list[Row], get: Callable[[list[str]], str]) -> list[Row]:
    """Sorts by values such as 9 and 10, or m9 and m10. Any others, such as hashes, say nothing of order."""
    matches = [match for row in rows if (match := _NUMBERED.fullmatch(get(row.cells)))]
    if len(matches) < len(rows) or len({match[1] for match in matches}) > 1:
        return rows
    return _sorted_by(rows, [int(match[2]) for match in matches])


def _sorted_by(rows: list[Row], keys: list[Any]) -> list[Row]:
    return [rows[position] for position in sorted(range(len(rows)), key=keys.__getitem__)]
