"""Decides where each value of a logged reply came from, and so which slot stands for it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from redraft.slots.lexicon import Lexicon
from redraft.slots.records import COUNT
from redraft.slots.scene import Held, Mention, Scene
from redraft.slots.template import Origin, Slot, Template
from redraft.text.formats import format_of
from redraft.text.tokens import is_cjk

_PREFERENCE: dict[Origin, int] = {"speaker": 3, "tool": 2, "customer": 1, "agent": 0}
_COINCIDENT_KINDS = ("number", "time", "date")  # two holders of one of these are often unrelated


class Binding(NamedTuple):
    """A value's span in a reply, and where it came from; `held` is None if that was outside the conversation."""

    mention: Mention
    held: Held | None


class Slotter:
    """Settles ambiguous values ("2" as a count or a party size) by what the same cue meant in unambiguous ones."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._meanings: Counter[tuple[str, str, str]] = Counter()  # (neighbouring word, origin, field)

    def bind(self, mentions: Sequence[Mention], scene: Scene) -> list[Binding]:
        plausible = [self._plausible(mention, scene) for mention in mentions]
        support = Counter(record for holders in plausible for record in {held.record for held in holders})
        bindings: list[Binding] = []
        for mention, holders in zip(mentions, plausible, strict=True):
            cues = (f"{mention.cue[1]} _", f"_ {mention.cue[2]}")
            if len({(held.origin, held.field) for held in holders}) == 1:
                self._meanings.update((cue, holders[0].origin, holders[0].field) for cue in cues)
            previous = next((b.held.record for b in reversed(bindings) if b.held and b.held.record), None)
            ranks = [
                (
                    sum(self._meanings[cue, held.origin, held.field] for cue in cues) if mention.value.parsed else 0,
                    _PREFERENCE[held.origin],
                    held.record is previous,
                    support[held.record],
                    held.turn,
                    held.record.attention if held.record else (),
                )
                for held in holders
            ]
            if holders or mention.value.kind != "phrase":
                bindings.append(Binding(mention, holders[ranks.index(max(ranks))] if holders else None))
        return bindings

    def _plausible(self, mention: Mention, scene: Scene) -> list[Held]:
        holders = [
            held
            for held in mention.holders
            if held.origin != "blank"
            and (held.origin != "tool" or held.field in self._lexicon.fields)
            and (held.field != COUNT or scene.is_fresh(held.turn))
            and (held.value.kind != "phrase" or held.origin == "tool" or held.field in self._lexicon.fields)
        ]
        from_tools = [held for held in holders if held.origin == "tool"]
        if fresh := [held for held in from_tools if scene.is_fresh(held.turn)]:
            return fresh
        if from_tools and mention.value.kind not in _COINCIDENT_KINDS:
            return [held for held in holders if held.origin in ("tool", "speaker")]
        if mention.value.kind == "phrase":  # ordinary words, which the agent may as well have chosen alone
            return [held for held in holders if held.origin == "customer" and not is_cjk(mention.value.text)]
        return [held for held in holders if held.origin != "agent"] or holders


def make_template(text: str, bindings: Sequence[Binding]) -> Template:
    """`text` with a slot for each binding, in order."""
    literals, slots, done = [], [], 0
    records: list[object] = []
    items: dict[tuple[Origin, str], list[object]] = {}
    for mention, held in bindings:
        literals.append(text[done : mention.start])
        done = mention.end
        if held is None:
            slots.append(Slot("blank", mention.value.kind))
            continue
        record = _place(held.record, records) if held.record else 0
        item = _place(held.value.key, items.setdefault((held.origin, held.field), []))
        slots.append(Slot(held.origin, held.field, format_of(mention.value, held.value), record, item))
    return Template((*literals, text[done:]), tuple(slots))


def _place(item: object, seen: list[object]) -> int:
    if item not in seen:
        seen.append(item)
    return seen.index(item)
