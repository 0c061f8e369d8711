"""The JSON of KVRET, the in-car assistant corpus: a `dialogue`, and a `scenario` with its table of facts."""

from collections.abc import Iterable, Iterator
from typing import Any

from redraft.conversations.source import Source, Transcript

_ROLES = {"driver": "user", "assistant": "assistant"}


def is_kvret(record: Any) -> bool:
    scenario = record.get("scenario") if isinstance(record, dict) else None
    return isinstance(scenario, dict) and "kb" in scenario and "dialogue" in record


def read_kvret(source: Source, records: Iterable[tuple[int, Any]]) -> Iterator[Transcript]:
    source.report.format += ", KVRET"
    for line, record in records:
        try:
            scenario = record["scenario"]
            messages = [
                {"role": _ROLES[t["turn"]], "content": t["data"]["utterance"].strip()} for t in record["dialogue"]
            ]
            fields = {"id": scenario.get("uuid"), "facts": scenario["kb"]["items"], "messages": messages}
        except (KeyError, TypeError, AttributeError):
            source.reject("expected `scenario.kb.items`, and turns of driver or assistant with `data.utterance`", line)
        else:
            yield Transcript(line, fields)
