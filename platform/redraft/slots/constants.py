"""The team's own values: its phone number, its 30-day returns. They stay in replies; all other values leave."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from statistics import fmean
from typing import NamedTuple

from pydantic import BaseModel

from redraft.conversations.identity import count_customers, is_anonymous
from redraft.slots.scene import Mention
from redraft.slots.slotting import Binding
from redraft.slots.usage import StoredSet
from redraft.text.sentences import partition_sentences

NEARLY_ALWAYS = 0.9
MOSTLY = 0.6
_DISTINCTIVE_KINDS = ("name", "phone", "email", "url", "address")  # these mean the same wherever they stand
_PERSONAL_KINDS = (*_DISTINCTIVE_KINDS, "id", "amount", "date")
_ATTRIBUTES_TO_CUSTOMER = re.compile(r"\b(?:yours?|(?:for|to) you|you (?:owe|paid|have|live)|on file)\b|[你您]的", re.I)


class _Use(NamedTuple):
    time: datetime | None
    customer: str
    identity: str | None  # None for a value that belongs to its conversation


def _identity(mention: Mention) -> str:
    kind, _, key, parsed = mention.value
    return f"{kind} {key} {tuple(parsed)}" if parsed and kind in ("time", "date") else f"{kind} {key}"


def _frames(mention: Mention) -> list[str]:
    """The places that a value stands in, from "call us on _ today" out to any phone number at all."""
    before_that, before, after = mention.cue
    places = [f"{before_that} {before} _", f"{before} _", "_"]
    if mention.value.key != 1:  # 1 owns "found _ film" by grammar alone
        places = [f"{before_that} {before} _ {after}", f"{before} _ {after}", f"_ {after}", *places[1:]]
    return [f"{mention.value.kind}: {place}" for place in places]


class Constants(BaseModel):
    by_frame: dict[str, str]  # numbers, amounts, times and dates, each in its place
    anywhere: StoredSet

    def __contains__(self, mention: Mention) -> bool:
        identity = _identity(mention)
        return identity in self.anywhere or any(self.by_frame.get(frame) == identity for frame in _frames(mention))


class LoggedValues(NamedTuple):
    """One logged reply, with its values."""

    customer: str
    time: datetime | None
    text: str
    bindings: list[Binding]


def learn_constants(replies: Iterable[LoggedValues], min_customers: int) -> Constants:
    """Being frequent is not enough: a value must own its frame."""
    uses: defaultdict[str, list[_Use]] = defaultdict(list)
    frames_by_value: defaultdict[str, list[list[str]]] = defaultdict(list)
    for customer, time, text, bindings in replies:
        for mention, held in bindings:
            # A name that customers also type can be the team's ("PayPal"); a number that they typed is theirs.
            is_free = not held or held.origin == "agent" or (held.origin, mention.value.kind) == ("customer", "name")
            if is_free and is_anonymous(customer) and _may_be_the_customers(mention, text):
                continue
            identity, frames = _identity(mention), _frames(mention)
            for frame in frames:
                uses[frame].append(_Use(time, customer, identity if is_free else None))
            if is_free:
                frames_by_value[identity].append(frames)
    owners = {
        frame: owner
        for frame, frame_uses in uses.items()
        if len(frame_uses) >= min_customers
        and (owner := _since_a_change(frame_uses, min_customers) or _usual(frame_uses, min_customers))
    }
    # A frequent value owns a few frames by chance. The team's own is in a frame of its own most of the time.
    settled = {
        identity
        for identity in set(owners.values())
        if fmean(identity in map(owners.get, frames) for frames in frames_by_value[identity]) >= MOSTLY
    }
    # A settled value needs less proof in a rarer wording.
    for frame, (first, *others) in uses.items():
        if others and first.identity in settled and all(use.identity == first.identity for use in others):
            owners[frame] = first.identity
    return Constants(
        by_frame={frame: identity for frame, identity in owners.items() if not frame.startswith(_DISTINCTIVE_KINDS)},
        anywhere={identity for identity in settled if identity.startswith(_DISTINCTIVE_KINDS)},
    )


def _may_be_the_customers(mention: Mention, text: str) -> bool:
    """Without customer ids, no count of conversations shows that such a value was given to more than one person."""
    if mention.value.kind not in _PERSONAL_KINDS:
        return False
    sentence = partition_sentences(text[: mention.end])[-1] + "".join(partition_sentences(text[mention.end :])[:1])
    return mention.value.kind == "address" or bool(_ATTRIBUTES_TO_CUSTOMER.search(sentence))


def _usual(uses: list[_Use], min_customers: int) -> str | None:
    customers: defaultdict[str | None, set[str]] = defaultdict(set)
    for use in uses:
        customers[use.identity].add(use.customer)
    counts = {identity: count_customers(group) for identity, group in customers.items()}
    identity = max(counts, key=counts.__getitem__)
    return identity if counts[identity] >= max(min_customers, NEARLY_ALWAYS * sum(counts.values())) else None


def _since_a_change(uses: list[_Use], min_customers: int) -> str | None:
    """A value that was never given before some date, and always since: a new policy."""
    dated = [use for _, _, use in sorted((use.time, i, use) for i, use in enumerate(uses) if use.time)]
    if not dated:
        return None
    since = dated[[use.identity for use in dated].index(dated[-1].identity) :]
    unanimous = all(use.identity == dated[-1].identity for use in since)
    return (
        dated[-1].identity if unanimous and count_customers({use.customer for use in since}) >= min_customers else None
    )
