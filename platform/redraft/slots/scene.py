"""A scene is what a conversation holds at one moment: its values, where each came from, and what was said of them."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from redraft.conversations.schema import Role
from redraft.conversations.voice import Voice
from redraft.core.deadline import check_deadline
from redraft.slots.records import COUNT, Fields, Result
from redraft.slots.template import Origin, Slot
from redraft.text.phrases import Phrases
from redraft.text.tokens import fold, words
from redraft.text.values import Value

MAX_OPTIONS = 40  # values weighed for one slot
MAX_HOLDERS = 200  # the newest; a value that more fields hold tells no record from another

# A slot is filled from where it was learned, or from the agent's own words. Nothing that a customer typed can stand
# in for what a tool or an agent said.
_FILLED_FROM: dict[Origin, tuple[Origin, ...]] = {
    "tool": ("tool",),
    "speaker": ("speaker",),
    "customer": ("customer", "agent"),
    "agent": ("agent",),
    "blank": (),
}


@dataclass(eq=False, slots=True)
class Record:
    result: int  # its result's place in `Scene.records`
    position: int
    fields: Fields
    held: list["Held"] = field(default_factory=list)
    attention: tuple[int, float] = (-1, 0.0)  # the last turn that spoke of it, and how clearly


@dataclass(eq=False, slots=True)
class Held:
    """A value that the conversation holds."""

    value: Value
    origin: Origin
    field: str
    turn: int
    record: Record | None = None
    cue: tuple[str, ...] = ()  # for a value in text: the words around it, and the field it usually belongs to


class Mention(NamedTuple):
    """A value in a message, and everything that held it before."""

    start: int
    end: int
    value: Value
    holders: list[Held]
    cue: tuple[str, str, str] = ("", "", "")  # two words before and one after; another value is "_"


class Turn(NamedTuple):
    role: Role
    terms: list[str]  # values are replaced by labels; a tool's turn is its field names
    text: str = ""
    mentions: Sequence[Mention] = ()


@dataclass
class Scene:
    tags: list[str]
    voice: Voice = field(default_factory=Voice)
    turns: list[Turn] = field(default_factory=list)
    texts: list[tuple[Role, str]] = field(default_factory=list)  # everything said, for exact look-ups
    by_field: dict[tuple[Origin, str], dict[Held, None]] = field(default_factory=dict)
    by_key: dict[Hashable, list[Held]] = field(default_factory=dict)
    phrases: Phrases = field(default_factory=Phrases)
    records: list[list[Record]] = field(default_factory=list)  # by result
    results: list[tuple[int, Result]] = field(default_factory=list)  # tools' results, with their turns
    last_said: dict[Hashable, int] = field(default_factory=dict)  # the last turn that stated each key
    asked_at: int = -1  # the customer's last turn
    lacks_subject: bool = False  # whether the customer asks about something that is not among the facts
    asked_ids: list[Value] = field(default_factory=list)  # the ids of the customer's last message that had any
    familiarity: float = 1.0  # the share of that turn's content words that the logs know
    unknown_words: int = 0  # how many of the others are no names
    weighted_familiarity: float = 1.0  # as `familiarity`, with each word weighted by how much it says

    @property
    def last_message(self) -> Turn:
        """The customer's. It is empty if a conversation has only tools' results."""
        return self.turns[self.asked_at] if self.asked_at >= 0 else Turn("user", [])

    def hold(self, held: Held) -> None:
        check_deadline()
        self.by_field.setdefault((held.origin, held.field), {})[held] = None
        self.by_key.setdefault(held.value.key, []).append(held)
        if held.record:
            held.record.held.append(held)
        if isinstance(held.value.key, tuple) and held.value.kind not in ("date", "time"):
            self.phrases.add(held.value.key)

    def hold_anew(self, held: Held) -> None:
        """Hold `held`, replacing the newest holder of its key that has the same origin, field and parsed value."""
        for older in reversed(self.by_key.get(held.value.key, [])[-MAX_HOLDERS:]):
            if older.field == held.field and older.origin == held.origin and older.value.parsed == held.value.parsed:
                self.release(older)
                break
        self.hold(held)

    def release(self, held: Held) -> None:
        del self.by_field[held.origin, held.field][held]
        holders = self.by_key[held.value.key]
        index = len(holders) - 1
        while holders[index] is not held:  # `list.remove` would scan every older holder first
            index -= 1
        del holders[index]

    def holders(self, value: Value) -> list[Held]:
        check_deadline()
        newest = self.by_key.get(value.key, [])[-MAX_HOLDERS:]
        return newest if value.parsed is None else [held for held in newest if held.value.same_as(value)]

    def holds(self, value: Value) -> bool:
        if self.holders(value):
            return True
        if value.kind not in ("name", "address"):
            return False
        value_words = words(value.text)
        wording = f" {' '.join(value_words)} "
        # The substring test is far cheaper than tokenising, and excludes nearly every text.
        texts = (text for _, text in self.texts if all(map(fold(text).__contains__, value_words)))
        return any(wording in f" {' '.join(words(text))} " for text in texts)

    def is_fresh(self, turn: int) -> bool:
        """Whether a tool answered at `turn` with the customer not having spoken since."""
        return turn > self.asked_at

    def fresh_results(self) -> list[Result]:
        return [result for turn, result in self.results if self.is_fresh(turn)]

    def said_by(self, role: Role) -> Iterator[str]:
        """Newest first."""
        return (text for speaker, text in reversed(self.texts) if speaker == role)

    def can_state(self, held: Held) -> bool:
        """Another order's date, or another city's weather, is no answer."""
        if held.record is None:
            return True
        return not (self.lacks_subject and held.turn < 0) and not self._has_other_id(held.record)

    def _has_other_id(self, record: Record) -> bool:
        """Whether `record` lacks `asked_ids`, and has an id of the same form in their stead."""
        if not self.asked_ids:
            return False
        keys, forms = {value.key for value in self.asked_ids}, {_get_id_form(value) for value in self.asked_ids}
        return all(held.value.key not in keys for held in record.held) and any(
            held.value.kind == "id" and _get_id_form(held.value) in forms for held in record.held
        )

    def options(self, slot: Slot) -> list[Held]:
        """What could fill `slot`, newest first."""
        found = [held for origin in _FILLED_FROM[slot.origin] for held in self.by_field.get((origin, slot.field), ())]
        found = list(filter(self.can_state, found)) if self.lacks_subject or self.asked_ids else found
        # A count is of the last result. And when a look-up has just failed, an earlier one's values are not its answer.
        if slot.origin == "tool" and (
            slot.field == COUNT or any(result.failed for result in self.fresh_results()[-1:])
        ):
            found = [held for held in found if held.record and held.record.result == len(self.records) - 1]
        found.sort(key=lambda held: (held.turn, held.record.attention if held.record else ()), reverse=True)
        return found[:MAX_OPTIONS]

    def standing(self, record: Record) -> str:
        """Whether `record` is the one being discussed, one already passed, the next on offer, or a later one."""
        siblings = self.records[record.result]
        if record.attention[0] >= 0:
            return "focus" if record is max(siblings, key=lambda sibling: sibling.attention) else "passed"
        return "next" if record is next(sibling for sibling in siblings if sibling.attention[0] < 0) else "later"


def _get_id_form(value: Value) -> str:
    return re.sub(r"\d", "0", value.text.lower())
