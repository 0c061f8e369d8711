"""Fills templates from a scene: each record's slots from one record, and different slots with different values."""

from collections import Counter
from collections.abc import Hashable, Sequence
from math import exp
from typing import NamedTuple

import torch

from redraft.slots.chooser import Chooser
from redraft.slots.options import Option, describe_moment, describe_options, describe_slot
from redraft.slots.relevance import describe_records
from redraft.slots.scene import Held, Record, Scene
from redraft.slots.template import Slot, Template
from redraft.text.formats import render
from redraft.text.values import Value

Ranked = list[tuple[float, Held]]  # a slot's options with their log-probabilities, best first

_UNFILLED = -20.0  # the log-probability charged to a record for a field that it lacks
_DOUBT = 0.8  # a slot stays blank when it is this likely that its value is not in the conversation


class Filled(NamedTuple):
    template: Template
    values: list[Held | None]
    fillings: list[str | None]
    probabilities: list[float]

    @property
    def text(self) -> str:
        return self.template.join(self.fillings)

    @property
    def blanks(self) -> list[str]:
        return [slot.field for slot, value in zip(self.template.slots, self.values, strict=True) if value is None]


def fill_templates(templates: Sequence[Template], scene: Scene, chooser: Chooser) -> list[Filled]:
    ranked = _rank_options(templates, scene, chooser)
    return [
        _fill(template, [ranked.get(place, []) for place in zip(template.slots, template.cues, strict=True)])
        for template in templates
    ]


def fill_with(template: Template, values: Sequence[Value], scene: Scene) -> Filled:
    """For a draft that chose its own values, one for each slot that is not a blank. One not held here stays blank."""
    remaining = iter(values)
    chosen = [None if slot.origin == "blank" else next(remaining) for slot in template.slots]
    holders = [list(filter(scene.can_state, scene.holders(value))) if value else [] for value in chosen]
    support = Counter(record for found in holders for record in {held.record for held in found} if record)
    picks = [
        max(
            found, key=lambda held: (held.field == slot.field, support[held.record] if held.record else 0), default=None
        )
        for slot, found in zip(template.slots, holders, strict=True)
    ]
    picks = [held if held and not _is_misattributed(held, picks, scene) else None for held in picks]
    fillings = [
        render(held.value, slot.format) if held else None for slot, held in zip(template.slots, picks, strict=True)
    ]
    return Filled(template, picks, fillings, [float(held is not None) for held in picks])


def _is_misattributed(held: Held, picks: Sequence[Held | None], scene: Scene) -> bool:
    """Whether a record's value is told of something else: one shop's phone number, after another's name."""
    if held.record is None or held.value.key in scene.last_said:
        return False
    stated = {pick.value.key for pick in picks if pick}
    subjects = {pick.field for pick in picks if pick and pick.value.kind in ("name", "phrase", "id")} - {held.field}
    own = [other for other in held.record.held if other.field in subjects]
    return bool({other.field for other in own} - {other.field for other in own if other.value.key in stated})


def _rank_options(
    templates: Sequence[Template], scene: Scene, chooser: Chooser
) -> dict[tuple[Slot, tuple[str, str, str]], Ranked]:
    options: dict[str, tuple[list[Held], list[Option]]] = {}
    places, relevance = {}, describe_records(scene)
    for template in templates:
        for slot, cue in zip(template.slots, template.cues, strict=True):
            if slot.term not in options:
                held = scene.options(slot)
                options[slot.term] = held, describe_options(held, scene, relevance)
            if options[slot.term][0]:
                places[slot, cue] = options[slot.term]
    if not places:
        return {}
    moment = describe_moment(scene)
    with torch.inference_mode():
        rows = chooser([describe_slot(*place) + moment for place in places], [found for _, found in places.values()])
    return {
        place: sorted(zip(row[1:], held, strict=False), key=lambda option: -option[0])
        for (place, (held, _)), row in zip(places.items(), rows.tolist(), strict=True)
        if exp(row[0]) < _DOUBT
    }


def _fill(template: Template, ranked: list[Ranked]) -> Filled:
    slots = template.slots
    chosen: dict[int, tuple[float, Held]] = {}
    taken_records: set[Record | None] = set()
    for number in sorted({slot.record for slot in slots if slot.origin == "tool"}):
        members = [i for i, slot in enumerate(slots) if slot.origin == "tool" and slot.record == number]
        records = dict.fromkeys(
            held.record for i in members for _, held in ranked[i] if held.record not in taken_records
        )
        trials = [(_choose(members, slots, ranked, chosen, record), record) for record in records]
        if trials:
            chosen, record = max(trials, key=lambda trial: sum(trial[0].get(i, (_UNFILLED,))[0] for i in members))
            taken_records.add(record)
    spoken = [i for i, slot in enumerate(slots) if slot.origin != "tool" and ranked[i]]
    chosen = _choose(sorted(spoken, key=lambda i: -ranked[i][0][0]), slots, ranked, chosen, None)
    picks = [chosen.get(i) for i in range(len(slots))]
    return Filled(
        template,
        [pick[1] if pick else None for pick in picks],
        [render(pick[1].value, slot.format) if pick else None for pick, slot in zip(picks, slots, strict=True)],
        [
            _probability(pick[1].value.key, options) if pick else 0.0
            for pick, options in zip(picks, ranked, strict=True)
        ],
    )


def _choose(
    members: list[int],
    slots: Sequence[Slot],
    ranked: list[Ranked],
    chosen: dict[int, tuple[float, Held]],
    record: Record | None,
) -> dict[int, tuple[float, Held]]:
    """`chosen`, and for each of `members` its best option in `record` that agrees with the others."""
    chosen = dict(chosen)
    for i in members:
        for option in ranked[i]:
            held = option[1]
            if held.record is record and all(
                _agree(slots[i], held, slots[j], other) for j, (_, other) in chosen.items()
            ):
                chosen[i] = option
                break
    return chosen


def _agree(slot: Slot, held: Held, other_slot: Slot, other: Held) -> bool:
    same_value = held.value.key == other.value.key
    if (slot.origin, slot.field) != (other_slot.origin, other_slot.field):
        # Two fields may hold one name, but "from Oslo to Oslo" is never pieced together from what was said.
        return not (same_value and held.value.kind == "name" and not (held.record and other.record))
    if slot.item != other_slot.item:
        return not same_value
    return same_value or slot.record != other_slot.record


def _probability(key: Hashable, options: Ranked) -> float:
    return sum(exp(log_probability) for log_probability, held in options if held.value.key == key)
