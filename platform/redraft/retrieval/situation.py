"""A scene as terms: what the index, the matcher and the generators each know of a conversation."""

from itertools import pairwise
from typing import NamedTuple

from redraft.slots.scene import Scene
from redraft.text.tokens import is_word

MAX_TURN_TERMS = 400  # of a longer message, the start and the end are read
MAX_MESSAGE_TERMS = 200  # the most of the last message that a generator can be set to read
_ROOM_FOR_THE_REST = 28


class Situation(NamedTuple):
    """Each field is space-separated terms, which takes a tenth of the memory of lists."""

    last: str  # the customer's last turn, and what tools have answered since
    earlier: str  # the two turns before
    recent: tuple[str, str, str, str]  # in order, for generators: the ends of three turns, and the tools' answer
    features: tuple[str, str, str, str]  # the matcher's bags: last turn, the one before, history, what is held

    @property
    def terms(self) -> list[str]:
        return f"{self.last} {self.earlier}".split()

    @property
    def unsaid_fields(self) -> list[str]:
        held = (feature.removeprefix("fact:") for feature in self.features[3].split())
        return [*dict.fromkeys(f"<{one.removeprefix('unsaid:')}>" for one in held if one.startswith("unsaid:"))][:16]

    def turns(self, message_terms: int) -> list[list[str]]:
        """Oldest first. Where there is too much, the oldest terms go."""
        before, agent, message, tools = (text.split() for text in self.recent)
        turns, room = [], message_terms + _ROOM_FOR_THE_REST
        for turn in (["<customer>", *message[-message_terms:], *tools], ["<agent>", *agent], before):
            turns.append(turn[max(len(turn) - room, 0) :])
            room -= len(turns[-1])
        return turns[::-1]


def situation_of(scene: Scene) -> Situation:
    spoken = [turn for turn in scene.turns if turn.role != "tool"]
    recent = [_clipped(turn.terms) for turn in reversed(spoken[-4:])] + [[]] * 4
    tools = [(scene.is_fresh(i), turn.terms) for i, turn in enumerate(scene.turns) if turn.role == "tool"]
    fresh = [term for is_fresh, terms in tools if is_fresh for term in terms][:MAX_TURN_TERMS]
    held = _held(scene)
    history = [f"{age}:{term}" for age in (2, 3) for term in recent[age]]
    history += [f"h:{term}" for turn in spoken[-16:-4] if turn.role == "user" for term in turn.terms[:40]]
    state = [*fresh, *held, f"turns:{min(len(spoken), 12)}", f"last:{scene.turns[-1].role if scene.turns else None}"]
    state += [f"old:{term}" for is_fresh, terms in tools[-1:] if not is_fresh for term in terms]
    ends = recent[2][-10:], recent[1][-18:], recent[0][-MAX_MESSAGE_TERMS:], fresh[:14]
    return Situation(
        last=" ".join(term for term in recent[0] + fresh if is_word(term)),
        earlier=" ".join(term for term in recent[1] + recent[2] if is_word(term)),
        recent=(" ".join(ends[0]), " ".join(ends[1]), " ".join(ends[2]), " ".join(ends[3])),
        features=(_bag(_with_pairs("0", recent[0])), _bag(_with_pairs("1", recent[1])), _bag(history), _bag(state)),
    )


def _clipped(terms: list[str]) -> list[str]:
    half = MAX_TURN_TERMS // 2
    return terms if len(terms) <= MAX_TURN_TERMS else terms[:half] + terms[-half:]


def _with_pairs(tag: str, terms: list[str]) -> list[str]:
    return [*(f"{tag}:{term}" for term in terms), *(f"{tag}:{a}+{b}" for a, b in pairwise(["^", *terms]))]


def _bag(features: list[str]) -> str:
    return " ".join(dict.fromkeys(features))


def _held(scene: Scene) -> list[str]:
    """Which slots could be filled, and which fields of the record under discussion nobody has stated yet."""
    since = scene.results[-1][0] if scene.results else -1
    records = [record for result in scene.records[-2:] for record in result]
    focus = max(records, key=lambda record: record.attention, default=None)
    features = []
    for (origin, field), values in scene.by_field.items():
        if origin != "tool":
            features.append(f"{origin}:{field}:{min(sum(held.turn > since for held in values), 3)}")
            continue
        for held in values:
            if held.record is focus or held.turn < 0:
                said = "said" if held.value.key in scene.last_said else "unsaid"
                features.append(f"{said}:{field}" if held.record is focus else f"fact:{said}:{field}")
    if scene.records and any(record.attention[0] < 0 for record in scene.records[-1]):
        features.append("more-records")
    return features
