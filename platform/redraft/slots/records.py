"""Reads a tool's result, or a conversation's facts, as flat records of typed values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count
from typing import Any

from redraft.conversations import limits
from redraft.text.patterns import find_values
from redraft.text.tokens import STOP_WORDS, is_cjk
from redraft.text.values import Clock, Quantity, Value, worded

# A reply draws on the head of a larger result, and on its count.
MAX_FIELDS = 10_000
MAX_FIELD_CHARS = 8000
COUNT = "count"

Fields = list[tuple[str, str]]  # a field repeats when it held a list

_CURRENCY_FIELD = re.compile(r"(?:^|_)currency(?:_code)?$")
_CURRENCY_SIGNS = {
    "EUR": "€",
    "GBP": "£",
    "JPY": "¥",
    "CNY": "¥",
    "INR": "₹",
    **dict.fromkeys(("USD", "CAD", "AUD"), "$"),
}
_NOT_VALUES = STOP_WORDS | {"true", "false", "none", "null", "n/a", "success"}
_CLAUSE_END = re.compile(r"[，。；！？\n]|(?<=[a-z]{2})[.;!?] ")
_ISO_TIME = re.compile(r"(?<=\d{4}-\d\d-\d\d)T(\d\d:\d\d).*")
_FAILURE = re.compile(
    r"\b(?:error|fail|declin|denied|reject|invalid|unable|cannot|could ?n[o']t|not |no |timed? ?out|unsuccess|unauthori"
    r"|forbid|pending|insufficient|unavailable)|失败|错误",
    re.I,
)
_OUTCOME_FIELD = re.compile(r"(?:^|_)(?:status|state|result|outcome|message|detail|reason|text|code)$")
_STATUS_FIELD = re.compile(r"(?:^|_)(?:status|result|outcome)$")
_ERROR_FIELD = re.compile(r"(?:^|_)(?:errors?|exception|failure|failed)(?:$|_)")
_SUCCESS_FIELD = re.compile(r"(?:^|_)(?:ok|success\w*|succeeded|status|result|done|confirmed|completed|approved)$")


@dataclass(frozen=True)
class Result:
    records: list[Fields]
    count: int | None  # how many records a list held

    @cached_property
    def fields(self) -> list[str]:
        return sorted({field for record in self.records for field, _ in record})

    @cached_property
    def terms(self) -> list[str]:
        """Its size and its field names, with the flags and statuses that decide what is said but are seldom quoted."""
        flags = [
            f"{field}={'_'.join(text.lower().split())}"
            for record in self.records[:1]
            for field, text in record
            if text.lower() in ("true", "false", "0") or (_STATUS_FIELD.search(field) and len(text) < 24)
        ]
        size = "none" if self.failed else "one" if len(self.records) == 1 else "many"
        return [f"<{term}>" for term in (size, *self.fields, *flags)]

    @cached_property
    def outcome(self) -> str:
        """What the result says about itself, as opposed to its data."""
        return ". ".join(
            f"{field} {text}"
            for record in self.records
            for field, text in record
            if _OUTCOME_FIELD.search(field) or text.lower() == "true"
        )

    @cached_property
    def statuses(self) -> list[str]:
        return sorted(
            {f"{field}={text.lower()}" for r in self.records for field, text in r if _STATUS_FIELD.search(field)}
        )

    @cached_property
    def failed(self) -> bool:
        """Whether it is empty, or says that what was asked has not happened."""
        telling = set(filter(_can_report_failure, self.fields))
        pairs = (pair for record in (self.records if telling else ()) for pair in record if pair[0] in telling)
        return not self.records or any(_reports_failure(*pair) for pair in pairs)

    def denies(self, action: str) -> bool:
        return any(action in field and text.lower() == "false" for record in self.records for field, text in record)


@lru_cache(maxsize=1 << 12)
def _can_report_failure(field: str) -> bool:
    return any(pattern.search(field) for pattern in (_SUCCESS_FIELD, _ERROR_FIELD, _OUTCOME_FIELD))


def _reports_failure(field: str, text: str) -> bool:
    if text.lower() in ("false", "0"):
        return text != "0" and bool(_SUCCESS_FIELD.search(field))
    says_so = _FAILURE.search(text.replace("_", " ")) or re.fullmatch(r"[45]\d\d", text)
    return bool(_ERROR_FIELD.search(field) or (says_so and _OUTCOME_FIELD.search(field)))


def read_result(content: str) -> Result:
    """A tool message: JSON of any shape, or plain text."""
    try:
        return read_facts(limits.portable(limits.load_json(content)))
    except ValueError:
        return read_facts(content)


def read_facts(data: Any) -> Result:
    records: list[Fields] = []
    counts: list[int] = []
    seen = count()

    def visit(node: Any, path: str, record: Fields) -> None:
        if isinstance(node, dict):
            for key, child in node.items():
                visit(child, f"{path}_{_field_name(key[:100])}" if path else _field_name(key[:100]), record)
        elif isinstance(node, list):
            if not path or any(isinstance(child, dict) for child in node):
                counts.append(len(node))
            for child in node:
                if isinstance(child, dict):
                    records.append([])
                visit(child, path, records[-1] if isinstance(child, dict) else record)
        elif node is not None and (text := str(node).strip()) and next(seen) < MAX_FIELDS:
            record.append((path or "text", text if len(text) <= MAX_FIELD_CHARS else _head(text)))

    records.append([])
    visit(data, "", records[0])
    return Result([record for record in records if record], counts[0] if counts else None)


def _head(text: str) -> str:
    return text[:MAX_FIELD_CHARS].rsplit(" ", 1)[0]  # between words, so that no number is read in part


@lru_cache(maxsize=1 << 12)
def _field_name(key: str) -> str:
    return re.sub(r"\W+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key)).strip("_").lower() or "field"


def extract_record_values(record: Fields) -> list[tuple[str, Value]]:
    """The values of every field. If the record names a currency, a number that is written as a sum gets its sign."""
    values = [named for field, text in record for named in field_values(field, text)]
    code = next((text for field, text in record if "currency" in field and _CURRENCY_FIELD.search(field)), None)
    if code is None:
        return values
    sign = _CURRENCY_SIGNS.get(code.upper(), code if len(code) == 1 else f"{code.upper()} ")
    return [
        (name, value._replace(parsed=value.parsed._replace(currency=sign)))
        if isinstance(value.parsed, Quantity) and not value.parsed.currency
        else (name, value)
        for name, value in values
    ]


@lru_cache(maxsize=1 << 13)
def field_values(field: str, text: str) -> tuple[tuple[str, Value], ...]:
    """The field's own value first, then the values and clauses inside it, each under a field name of its own."""
    return tuple(dict.fromkeys(found for found in _field_values(field, text) if can_be_quoted(found[1])))


def _field_values(field: str, text: str) -> Iterator[tuple[str, Value]]:
    spans = find_values(_ISO_TIME.sub(r" \1", text))
    if len(spans) == 1 and spans[0].value.text == text:
        value = spans[0].value
        if isinstance(value.parsed, Clock) and re.fullmatch(r"1[012]:\d\d", text):  # a program's clock has 24 hours
            value = value._replace(parsed=value.parsed._replace(pm=text.startswith("12")))
        yield field, value
        return
    yield field, worded("phrase" if text.islower() else "name", text)
    is_title = text.istitle()
    for span in spans:
        if not (is_title and span.value.kind in ("number", "id")):  # the 6 of "Motel 6" is no quantity
            yield f"{field}_{span.value.kind}", span.value
    if len(clauses := _CLAUSE_END.split(text)) > 1:
        yield from ((f"{field}_part", worded("phrase", clause.strip())) for clause in clauses if len(clause) > 3)


def can_be_quoted(value: Value) -> bool:
    """False for values such as "yes" or "的", which would match replies by accident."""
    if not isinstance(value.key, tuple) or value.parsed or value.kind == "date":
        return True
    if len(value.key) == 1:
        return value.key[0] not in _NOT_VALUES and not is_cjk(value.key[0]) and len(value.key[0]) > 1
    return bool(value.key)
