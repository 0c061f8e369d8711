"""Dialog bAbI and its DSTC2 task: numbered exchanges, with `subject R_field value` lines for what a look-up found."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from redraft.conversations.formats.parlai import numbered_lines
from redraft.conversations.source import Source, Transcript

SIGNS = re.compile(r"^\s*\d+[ \xa0]\S+[ \xa0]R_\w+[ \xa0][^\t]+$|\tapi_call[ \xa0]", re.MULTILINE)

_NO_RESULT = "api_call no result"


def read_babi(source: Source) -> Iterator[Transcript]:
    source.report.format = "dialog bAbI"
    dialogue: list[tuple[int, str, str]] = []
    for number, starts, text, reply, *_ in numbered_lines(source):
        if starts and dialogue:
            yield _transcript(dialogue, source)
            dialogue = []
        dialogue.append((number, " ".join(text.split()), reply.strip()))
    if dialogue:
        yield _transcript(dialogue, source)


def _transcript(lines: list[tuple[int, str, str]], source: Source) -> Transcript:
    """`<SILENCE>` stays as the customer's message, since each reply after it is a turn of its own."""
    fields: dict[str, Any] = {"messages": []}
    for is_exchange, run in groupby(lines, lambda line: bool(line[2])):
        if is_exchange:
            for _, text, reply in run:
                fields["messages"] += [{"role": "user", "content": text}, {"role": "assistant", "content": reply}]
            continue
        records: dict[str, dict[str, str]] = {}
        for number, text, _ in run:
            match text.split(" ", 2):
                case [subject, field, value] if field.startswith("R_"):
                    records.setdefault(subject, {"name": subject})[field.removeprefix("R_")] = value
                case _ if text != _NO_RESULT:
                    source.reject("expected a message and its reply with a tab between, or a fact", number)
        if fields["messages"]:
            fields["messages"].append({"role": "tool", "content": json.dumps([*records.values()], ensure_ascii=False)})
        else:
            fields["facts"] = list(records.values())
    return Transcript(lines[0][0], fields)
