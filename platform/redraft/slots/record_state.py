"""The state of the records that a reply rests on: their fields, statuses, flags, currency and zero values."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Literal, NamedTuple

from redraft.conversations.identity import digest
from redraft.slots.records import Result
from redraft.slots.scene import Held, Record, Scene
from redraft.text.patterns import CURRENCY_SIGNS

# `fresh`: a tool has just answered. `quoted`: the reply states a value of an earlier record. `background`: a record is
# under discussion, and the reply states nothing of it. `unknown`: a pair of format 3 or earlier, which did not say.
Reliance = Literal["fresh", "quoted", "background", "none", "unknown"]

_STATUS_FIELD = re.compile(r"(?:^|_)(?:status|state|stage|result|outcome|currency)(?:_code)?$")
_REMARK_FIELD = re.compile(r"(?:^|_)(?:message|detail|reason|text|notes?|warnings?|error)$")
_FLAGS = frozenset({"true", "false", "yes", "no"})
_ZERO = re.compile(rf"[{CURRENCY_SIGNS}]?0+(?:[.,]0+)?")
_SIGN_OR_CURRENCY = re.compile(
    rf"^-(?=[{CURRENCY_SIGNS}]?\d)|[{CURRENCY_SIGNS}]|(?<=\d )[A-Z]{{3}}$|^[A-Z]{{3}}(?= \d)"
)
_NUMBER = re.compile(r"\d+")


class RecordState(NamedTuple):
    """What a reply presupposes of the conversation's records. It is stored with each pair, as `str(state)`."""

    reliance: Reliance
    digest: str = ""

    def __str__(self) -> str:
        return f"{self.reliance} {self.digest}"


def get_reliance(stored_state: str) -> str:
    return stored_state.partition(" ")[0]


def find_supporting_records(scene: Scene, values: Iterable[Held | None]) -> list[Record]:
    """The records that `values` came from, and the one under discussion if a tool has just answered or none did."""
    records = list(dict.fromkeys(value.record for value in values if value and value.record))
    is_fresh = bool(scene.fresh_results())
    if records and not (is_fresh and all(record.result != len(scene.records) - 1 for record in records)):
        return records
    latest = [record for result in scene.records[-1:] for record in result if record.held]
    # Standing facts are offered unasked, so one of them counts only once somebody has spoken of it.
    eligible = [record for record in latest if record.held[0].turn >= 0 or record.attention[0] >= 0]
    eligible = [record for record in eligible if scene.can_state(record.held[0])] or eligible
    if not eligible and is_fresh:
        eligible = scene.records[-1]
    return [*records, max(eligible, key=lambda record: record.attention)] if eligible else records


def compute_record_state(scene: Scene, values: Sequence[Held | None], state_fields: Set[str]) -> RecordState:
    """For a reply whose slots hold `values`. `state_fields` are those that the logs show to be categorical."""
    records, fresh_results = find_supporting_records(scene, values), scene.fresh_results()
    quoted_fields = {value.field for value in values if value and value.record}
    terms = {term for record in records for term in _describe_record(record, quoted_fields, state_fields)}
    if fresh_results:
        terms.update(_describe_size(result) for result in fresh_results)
        terms.update(_describe_conflicts(scene, records))
        return make_fresh_state(terms)
    return RecordState("quoted" if quoted_fields else "background", digest(*sorted(terms))) if records else NO_RECORD


def has_flags(records: Iterable[Record]) -> bool:
    """Whether any has a status, a flag or a zero, which could decide between a yes and a no."""
    return any("=" in term for record in records for term in _describe_record(record, set(), set()))


def make_fresh_state(terms: Iterable[str]) -> RecordState:
    return RecordState("fresh", digest(*sorted(terms)))


NO_RECORD = RecordState("none")


def _describe_size(result: Result) -> str:
    return result.terms[0].strip("<>")


def _describe_record(record: Record, quoted_fields: Set[str], state_fields: Set[str]) -> Iterator[str]:
    """A quoted value adapts the reply, so it is no state. A quoted status still decides the rest of the sentence."""
    for field, text in record.fields:
        yield field
        is_categorical = field in state_fields or _REMARK_FIELD.search(field)
        if _ZERO.fullmatch(text):
            yield f"{field}=0"
        elif text.lower() in _FLAGS or _STATUS_FIELD.search(field):
            yield f"{field}={'_'.join(text.lower().split())}"
        elif is_categorical and field not in quoted_fields:
            yield f"{field}={_NUMBER.sub('0', text.lower())}"
        elif marks := _SIGN_OR_CURRENCY.findall(text):
            yield f"{field}={''.join(marks)}"


def _describe_conflicts(scene: Scene, records: Sequence[Record]) -> Iterator[str]:
    """A result for 15:00, when 15:15 was agreed last, is in another state than the result that was asked for."""
    for kind in ("time", "date"):
        returned = [held.value for record in records for held in record.held if held.value.kind == kind]
        spoken = (
            [mention.value for mention in turn.mentions if mention.value.kind == kind] for turn in reversed(scene.turns)
        )
        agreed = [value for value in next(filter(None, spoken), []) if value.parsed]
        if returned and agreed and not any(value.same_as(other) for value in agreed for other in returned):
            yield f"other {kind}"
