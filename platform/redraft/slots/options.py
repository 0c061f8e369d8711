"""Describes a slot, and the values that could fill it, for the chooser."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from redraft.slots.scene import Held, Record, Scene
from redraft.slots.template import Slot

_STANDING_PRIOR = {"focus": 1.5, "next": 0.5, "passed": 0.0, "later": -0.5}


class Option(NamedTuple):
    features: list[str]
    prior: float  # a logit that makes sense before any training: recent, and under discussion


NO_VALUE = Option(["none"], -4.0)  # the value that the slot wants is not in the conversation


class Case(NamedTuple):
    """One logged slot, with which of its options were right."""

    customer: str
    slot: list[str]
    options: list[Option]
    right: list[bool]


def describe_slot(slot: Slot, cue: tuple[str, str, str]) -> list[str]:
    before_that, before, after = cue
    return [
        f"slot {slot.term}",
        f"slot {slot.origin} {min(slot.record, 2)} {min(slot.item, 2)}",
        f"slot {before} _",
        f"slot {before_that} _ _",
        f"slot {before_that} {before} _",
        f"slot _ {after}",
    ]


def describe_moment(scene: Scene) -> list[str]:
    asked = scene.turns[scene.asked_at].terms[-24:] if scene.asked_at >= 0 else []
    return [f"fresh {bool(scene.fresh_results())}", *(f"asked {term}" for term in dict.fromkeys(asked))]


def describe_options(options: Sequence[Held], scene: Scene, relevance: Mapping[Record, list[str]]) -> list[Option]:
    """`NO_VALUE`, then one for each of `options`."""
    described, now = [NO_VALUE], len(scene.turns)
    turns = list(dict.fromkeys(held.turn for held in options))
    for place, held in enumerate(options):
        recency, said = min(turns.index(held.turn), 4), scene.last_said.get(held.value.key)
        features = [
            f"{held.origin} age {min(now - held.turn, 12)}",
            f"{held.origin} recency {recency}",
            f"{held.origin} place {min(place, 4)}",
            f"{held.origin} said {'never' if said is None else min(now - said, 6)}",
            f"holders {sorted({other.origin for other in scene.by_key[held.value.key]})}",
            f"{held.value.kind} length {min(len(held.value.text), 12)}",
        ]
        if held.value.kind == "number" and len(held.value.text) < 6:
            features.append(f"is one {held.value.key == 1}")
        prior = -1.0 * recency - 0.1 * min(place, 10)
        if held.record:
            features += relevance[held.record]
            standing = scene.standing(held.record)
            prior += _STANDING_PRIOR[standing] + 2 * scene.is_fresh(held.turn)
            features += [f"{standing} fresh {scene.is_fresh(held.turn)}", f"position {min(held.record.position, 3)}"]
            features.append(
                f"attended {min(now - held.record.attention[0], 8) if held.record.attention[0] >= 0 else None}"
            )
        elif held.cue:
            before_that, before, after, usual_field = held.cue
            features += [f"{before} _", f"{before_that} _ _", f"_ {after}", f"usually {usual_field}"]
            prompted_by = scene.turns[held.turn - 1].terms[-8:] if held.turn else []
            features += [f"prompted by {term}" for term in dict.fromkeys(prompted_by)]
        described.append(Option(features, prior))
    return described
