"""Describes how each record bears on what the customer asked: "the nearest", "on Tuesday", "another one"."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache

from redraft.slots.records import COUNT
from redraft.slots.scene import Mention, Record, Scene, Turn
from redraft.slots.unfolding import DAY
from redraft.text.similarity import get_word_direction
from redraft.text.tokens import STOP_WORDS, is_cjk, words
from redraft.text.values import Clock, Day, Quantity, Value

BEST_MATCH = "best match"

_RECENT_TURNS = 4  # of the customer's
_BEFORE_A_SUBJECT = frozenset({"in", "at", "for", "of", "about", "to", "the", "near"})
_RELATED, _MOST_COMPARED = 0.2, 40  # a cosine of two words, and a number of words
_SHORT_VALUE = 6  # words; a longer one matches as a whole or not at all
_LEADING_NUMBER = re.compile(r"-?\d{1,4}(?:\.\d+)?(?=\D{1,3}$)")  # 60F, 12kg


def stems(terms: Iterable[str]) -> set[str]:
    bare = (term.removesuffix("'s") for term in terms if term not in STOP_WORDS)
    return {term.removesuffix("s") or term for term in bare if term.isalpha()}


def marks_of(turn: Turn) -> set[Hashable]:
    """What a turn can share with a record: its values, and its words."""
    return {*(mention.value.key for mention in turn.mentions), *stems(words(turn.text))}


@lru_cache(maxsize=1 << 13)
def value_marks(value: Value) -> frozenset[Hashable]:
    wording = words(value.text)
    is_short = len(wording) <= _SHORT_VALUE and not any(map(is_cjk, wording))
    return frozenset({value.key, *(stems(wording) if is_short else ())})


def describe_records(scene: Scene) -> dict[Record, list[str]]:
    """Features of every record, each judged against the others of its result."""
    if not scene.records:
        return {}
    asked = [marks_of(turn) for turn in [turn for turn in scene.turns if turn.role == "user"][-_RECENT_TURNS:]]
    now, before = (asked[-1] if asked else set()), set[Hashable]().union(*asked[:-1])
    stated = {mention.value.key for turn in scene.turns if turn.role == "assistant" for mention in turn.mentions}
    described = {
        record: features
        for siblings in scene.records
        for record, features in _describe(siblings, now, before - now, stated).items()
    }
    for record, feature in _nearest_in_meaning(_standing_facts(scene), now, before):
        described[record].append(feature)
    return described


def _standing_facts(scene: Scene) -> list[Record]:
    return [record for record in (scene.records[0] if scene.records else []) if record.held and record.held[0].turn < 0]


def _nearest_in_meaning(records: Sequence[Record], *said: set[Hashable]) -> Iterator[tuple[Record, str]]:
    """Somewhere to sleep shares no word with a hotel. A tool's results were already chosen for the question."""
    if len(records) < 2:
        return
    wordings = [{m for held in r.held for m in value_marks(held.value) if isinstance(m, str)} for r in records]
    shared = set.intersection(*wordings)
    for age, marks in enumerate(said):
        asked = [get_word_direction(mark) for mark in sorted(m for m in marks if isinstance(m, str))[:_MOST_COMPARED]]
        if not asked:
            continue
        likeness = {word: float((asked @ get_word_direction(word)).max()) for word in set.union(*wordings) - shared}
        scores = [max((likeness[word] for word in wording - shared), default=0) for wording in wordings]
        if (best := max(scores)) > _RELATED:
            feature = f"nearest in meaning {age} {min(int(10 * best), 6)}"
            yield from ((record, feature) for record, score in zip(records, scores, strict=True) if score == best)


def lacks_subject(mentions: Sequence[Mention], scene: Scene) -> bool:
    """Whether the customer has named an id, or one thing among several, that no fact has. It lasts until one does."""
    facts = _standing_facts(scene)
    if not facts:
        return False
    named = [mention for mention in mentions if mention.value.kind in ("id", "name", "phrase", "address")]
    if any(held.record and not held.field.startswith(DAY) for mention in named for held in mention.holders):
        return False
    has_ids = any(
        held.value.kind == "id" and not _LEADING_NUMBER.match(held.value.text) for r in facts for held in r.held
    )
    return scene.lacks_subject or any(
        has_ids if value.kind == "id" else value.kind == "name" and len(facts) > 1 and cue[1] in _BEFORE_A_SUBJECT
        for *_, value, holders, cue in named
        if not any(held.origin in ("tool", "speaker") for held in holders)
    )


def asked_of_one_record(scene: Scene) -> float:
    """Of the values in the customer's last two turns, the largest share that one record holds. "Will it rain in Oslo
    on Friday?" is answered yes at 1."""
    asked = [turn for turn in scene.turns[-4:] if turn.role == "user"][-2:]
    mentions = {mention.value.key: mention for turn in asked for mention in turn.mentions}.values()
    if not mentions or not scene.records:
        return -1.0
    holding = Counter(
        record for one in mentions for record in {held.record for held in scene.holders(one.value)} if record
    )
    return max(holding.values(), default=0) / len(mentions)


def _describe(
    records: Sequence[Record], now: set[Hashable], before: set[Hashable], stated: set[Hashable]
) -> dict[Record, list[str]]:
    if len(records) < 2:
        return {record: ["only record"] for record in records}
    marks = {record: set[Hashable]().union(*(value_marks(held.value) for held in record.held)) for record in records}
    holders = Counter(mark for record_marks in marks.values() for mark in record_marks)
    now, before = ({mark for mark in said if 0 < holders[mark] < len(records)} for said in (now, before))
    scores = {record: 2 * len(marks[record] & now) + len(marks[record] & before) for record in records}
    best = max(scores.values())
    named = {record for record in records if any(holders[key] == 1 for key in marks[record] & stated)}
    features = {
        record: [
            BEST_MATCH if scores[record] == best else "worse match",
            f"matches now {min(len(marks[record] & now), 3)}",
            f"matches before {min(len(marks[record] & before), 3)}",
            f"named {record in named}",
            *_equal_fields(record),
        ]
        for record in records
    }
    for record, feature in _extremes([r for r in records if scores[r] == best and r not in named]):
        features[record].append(feature)
    return features


def _equal_fields(record: Record) -> Iterator[str]:
    """A row whose `day` is also its `today` is the one that "today" means."""
    fields: dict[Hashable, str] = {}
    for held in record.held:
        if held.value.kind == "date" and fields.setdefault(held.value.key, held.field) != held.field:
            yield f"{fields[held.value.key]} is {held.field}"


def _extremes(records: Sequence[Record]) -> Iterator[tuple[Record, str]]:
    sizes: defaultdict[str, dict[Record, float]] = defaultdict(dict)
    for record in records:
        for held in record.held:
            if held.field != COUNT and (size := _size(held.value)) is not None:
                sizes[held.field][record] = size
    for field, by_record in sizes.items():
        for name, extreme in (("lowest", min(by_record.values())), ("highest", max(by_record.values()))):
            yield from ((record, f"{name} {field}") for record, size in by_record.items() if size == extreme)


def _size(value: Value) -> float | None:
    match value.parsed:
        case Quantity(number, _):
            return float(number)
        case Clock(hour, minute, pm):
            return 60 * (hour + 12 * bool(pm)) + minute
        case Day(day, month, year):
            return 10_000 * (year or 0) + 100 * (month or 0) + day
    return float(found[0]) if value.kind == "id" and (found := _LEADING_NUMBER.match(value.text)) else None
