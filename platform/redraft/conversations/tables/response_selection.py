"""The Ubuntu corpus's layout: a context of `__eot__` turns, a candidate reply, and whether it is the real one."""

from collections.abc import Iterator

from redraft.conversations.source import Transcript, alternating
from redraft.conversations.tables.table import Table
from redraft.conversations.vocabulary import NO, YES, key

_REPLY = ("groundtruthutterance", "utterance", "response")
_LABEL = ("label", "flag")


def matches(table: Table) -> bool:
    context, reply, label = (_column(table, names) for names in (("context",), _REPLY, _LABEL))
    if context is None or reply is None or table.source.options.columns:
        return False
    is_labelled = label is not None and set(map(key, table.sample(label))) <= YES | NO
    return is_labelled or any("__eou__" in cell for cell in table.sample(context))


def read(table: Table) -> Iterator[Transcript]:
    source = table.source
    found = {"context": _column(table, ("context",)), "answer": _column(table, _REPLY), "label": _column(table, _LABEL)}
    columns = {meaning: column for meaning, column in found.items() if column is not None}
    source.report.format += ", contexts with candidate replies"
    source.report.columns = {meaning: table.header[column] for meaning, column in columns.items()}
    for line, cells in table.rows(report=True):
        label = key(cells[columns["label"]]) if "label" in columns else "true"
        if label in NO:
            source.skip("wrong answer", line)
        elif label not in YES:
            source.reject("the label is neither 1 nor 0", line)
        elif not (reply := _turn(cells[columns["answer"]])):
            source.skip("no answer", line)
        else:
            turns = [*filter(None, map(_turn, cells[columns["context"]].split("__eot__"))), reply]
            yield Transcript(line, {"messages": alternating(turns, "assistant" if len(turns) % 2 else "user")})


def _column(table: Table, names: tuple[str, ...]) -> int | None:
    keys = [key(name) for name in table.header]
    return next((keys.index(name) for name in names if name in keys), None)


def _turn(text: str) -> str:
    return "\n".join(filter(None, map(str.strip, text.split("__eou__"))))
