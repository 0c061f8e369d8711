"""A scene as the memories of the models that read raw text. A value is one cell, known by its field and never by
its own spelling, so no weight holds a value, and one never seen is copied like any other."""

from collections.abc import Hashable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from redraft.models.items import Copy
from redraft.slots.relevance import BEST_MATCH, describe_records, marks_of, stems, value_marks
from redraft.slots.scene import Held, Mention, Record, Scene, Turn
from redraft.slots.template import Slot
from redraft.text.tokens import STOP_WORDS, is_cjk, is_word, tokens, words
from redraft.text.values import Value

_OLDEST = 12  # turns before this are not told apart
_RECORDS = 32  # nor are records past this
_TOOL_TERMS = 4


class Cell(NamedTuple):
    features: list[str]  # the first is its word
    copy: Copy | None = None


def read_cells(scene: Scene, history_words: int, fact_cells: int) -> tuple[list[Cell], list[Cell]]:
    """The end of the conversation, and the facts that bear most on it."""
    relevance = describe_records(scene)
    for record, features in relevance.items():
        features += [scene.standing(record), f"result {min(len(scene.records) - record.result, 3)}"]
    ranked = sorted(relevance, key=lambda record: _priority(record, relevance[record]))
    names = {record: f"record {min(place, _RECORDS)}" for place, record in enumerate(ranked)}
    backwards = (
        cell
        for age, turn in enumerate(reversed(scene.turns))
        for cell in reversed(list(_turn_cells(turn, f"turn {min(age, _OLDEST)}", names)))
    )
    asked = marks_of(scene.turns[scene.asked_at]) if scene.asked_at >= 0 else set()
    facts = (_fact_cell(held, scene, asked, [names[r], *relevance[r]]) for r in ranked for held in r.held)
    return list(islice(backwards, history_words))[::-1], list(islice(facts, fact_cells))


def _priority(record: Record, features: list[str]) -> tuple[int, bool, bool, bool, int]:
    is_extreme = any(feature.startswith(("lowest", "highest")) for feature in features)
    return -record.result, "focus" not in features, BEST_MATCH not in features, not is_extreme, record.position


def _wording(value: Value) -> list[str]:
    """Ordinary words that happen to be a value still say what it means."""
    wording = [word for word in words(value.text[:40])[:3] if word.isalpha()] if value.kind == "phrase" else []
    return wording or [f"{{{value.kind}}}"]


def _turn_cells(turn: Turn, age: str, names: Mapping[Record, str]) -> Iterator[Cell]:
    place = [f"by {turn.role}", age]
    if turn.role == "tool":
        yield from (Cell([term, *place]) for term in turn.terms[:_TOOL_TERMS])
    remaining = list(turn.mentions[::-1])
    done = 0
    for term, start, end in tokens(turn.text):
        if remaining and end > remaining[-1].start:
            done = remaining[-1].end
            yield _mention_cell(remaining.pop(), turn, place, names)
        elif start >= done and (is_word(term) or term in "?？"):
            is_quotable = turn.role == "user" and is_word(term) and term not in STOP_WORDS and not is_cjk(term)
            yield Cell([term, *place], Copy(turn.text[start:end]) if is_quotable else None)


def _mention_cell(mention: Mention, turn: Turn, place: list[str], names: Mapping[Record, str]) -> Cell:
    value, features = mention.value, [*_wording(mention.value), *place]
    slot = Slot("customer" if turn.role == "user" else "agent", value.kind)
    holders = [held for held in mention.holders if held.origin in ("tool", "speaker")]
    if holders:
        slot = Slot(holders[-1].origin, holders[-1].field)
        features.append(f"field {slot.field}")
    if len(records := {held.record for held in holders}) == 1 and (record := records.pop()):
        features.append(names[record])
    return Cell(features, Copy(value.text, value, slot))


def _fact_cell(held: Held, scene: Scene, asked: set[Hashable], of_record: list[str]) -> Cell:
    features = [*_wording(held.value), f"field {held.field}", *of_record]
    if held.value.key in scene.last_said:
        features.append(f"said {min(len(scene.turns) - scene.last_said[held.value.key], 4)}")
    if not asked.isdisjoint(value_marks(held.value)):
        features.append("value asked")
    if not asked.isdisjoint(stems(words(held.field.replace("_", " ")))):
        features.append("field asked")
    return Cell(features, Copy(held.value.text, held.value, Slot("tool", held.field)))
