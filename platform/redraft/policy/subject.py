"""Checks that the records behind a reply are the ones that the customer asked about."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise

from redraft.slots.lexicon import Lexicon
from redraft.slots.scene import Record, Scene
from redraft.text.similarity import get_word_weight
from redraft.text.tokens import words
from redraft.text.values import Value

_RECENT_MESSAGES = 2  # of the customer's: the request, and the "yes, please" after it
_MODIFIER_WEIGHT = 3.0


def is_about_other_record(scene: Scene, records: Sequence[Record], lexicon: Lexicon) -> bool:
    """Whether the customer named an id, a product or a place for which `records` have another of the same kind."""
    returned = [held for record in records for held in record.held]
    if not all(map(scene.can_state, returned[:1] + returned[-1:])):
        return True
    returned_keys = {held.value.key for held in returned}
    returned_kinds = {_get_kind(held.value, lexicon) for held in returned} | {held.field for held in returned}
    asked: dict[str, list[Hashable]] = {}
    messages = [turn for turn in scene.turns if turn.role == "user"][-_RECENT_MESSAGES:]
    for message in messages:
        named: defaultdict[str, list[Hashable]] = defaultdict(list)
        for mention in message.mentions:
            if (kind := _get_kind(mention.value, lexicon)) and kind in returned_kinds:
                named[kind].append(mention.value.key)
        asked |= named
    recent = [word for message in messages for word in words(message.text)]
    if returned_keys.isdisjoint(scene.last_said) and any(_has_near_miss(recent, held.value) for held in returned):
        return True
    # Each id needs its record. Of other values one will do, as in "not Oslo, Bergen".
    return not returned_keys.issuperset(asked.pop("id", ())) or any(map(returned_keys.isdisjoint, asked.values()))


def _has_near_miss(said: list[str], value: Value) -> bool:
    """Whether the customer said a two-word value with one word exchanged: "wool blanket" for "picnic blanket"."""
    if value.kind not in ("name", "phrase") or len(own := words(value.text)) != 2 or set(said).issuperset(own):
        return False
    return any(
        (first == own[0] or second == own[1]) and min(map(get_word_weight, (first, second))) > _MODIFIER_WEIGHT
        for first, second in pairwise(said)
    )


def _get_kind(value: Value, lexicon: Lexicon) -> str | None:
    """ "id", or the field in which the logs' tools usually return this value."""
    if value.kind in ("name", "phrase") and isinstance(value.key, tuple):
        return lexicon.phrases.get(" ".join(value.key))
    return "id" if value.kind == "id" else None
