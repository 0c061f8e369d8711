"""Makes the stored pairs from examples, which may come in parts that share no customer."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence, Set
from datetime import date
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from redraft.building.examples import Example
from redraft.retrieval.origins import Origin, Origins, conversation_digest, customer_digest, packed
from redraft.retrieval.pairs import Pair, replace_template, tag_terms
from redraft.slots.sentence_scrub import SentenceCounts, SentenceScrubber
from redraft.slots.template import parse_template
from redraft.slots.usage import Usage


class Sightings(NamedTuple):
    pairs: list[Pair]  # oldest first, with their rare terms still in
    timestamps: list[float]
    origins: NDArray[np.uint64]
    customers_by_term: dict[str, int]
    customers: list[str]  # by pair


def make_pairs(examples: Sequence[Example], min_customers: int) -> list[Pair]:
    sightings = sight(examples)
    return merge_pairs([lambda: sightings], min_customers)[0]


def sight(examples: Sequence[Example]) -> Sightings:
    pairs, origins = [], []
    conversations = {id(example.conversation): example.conversation for example in examples}
    owners = {key: (conversation_digest(one), customer_digest(one)) for key, one in conversations.items()}
    for example in examples:
        template, tags = example.template, " ".join(tag_terms(example.conversation.tags))
        last, earlier = example.situation.last, example.situation.earlier
        day = example.time.date() if example.time else None
        pair = Pair(example.id, str(template), template.indexed, last, earlier, tags, day, 0, None, None)
        pairs.append(replace_template(pair._replace(state=example.record_state, is_whole=example.is_whole), template))
        origins.append(Origin(pairs[-1].id, *owners[id(example.conversation)]))
    return Sightings(
        pairs,
        [example.time.timestamp() if example.time else float("-inf") for example in examples],
        packed(origins),
        Usage((example.customer, example.situation.terms) for example in examples).counts(),
        [example.customer for example in examples],
    )


def scrub_sentences(parts: Sequence[Callable[[], Sightings]], counts: SentenceCounts) -> list[Callable[[], Sightings]]:
    """Applies the storage rule to `parts` together. `counts` has the replies that are known to be shared."""
    for part in (load() for load in parts):
        for pair, customer in zip(part.pairs, part.customers, strict=True):
            counts.add_reply(parse_template(pair.template), [customer])
    scrubber = SentenceScrubber(counts)

    def load_scrubbed(load: Callable[[], Sightings]) -> Sightings:
        part = load()
        pairs = [replace_template(pair, scrubber.scrub_template(parse_template(pair.template))) for pair in part.pairs]
        return part._replace(pairs=pairs)

    return [partial(load_scrubbed, load) for load in parts]


def merge_pairs(
    parts: Sequence[Callable[[], Sightings]], min_customers: int, storable: Set[str] = frozenset()
) -> tuple[list[Pair], Origins]:
    """Newest first, so that the newer wins a tie; repeats keep their newest. One part is held at a time."""
    terms, uses, periods = Counter[str](), Counter[str](), dict[str, tuple[date, date]]()
    for part in (load() for load in parts):
        terms.update(part.customers_by_term)
        uses.update(Usage(zip(part.customers, ([pair.template] for pair in part.pairs), strict=True)).counts())
        for pair in part.pairs:
            if pair.time:
                first, last = periods.get(pair.template, (pair.time, pair.time))
                periods[pair.template] = min(first, pair.time), max(last, pair.time)
    kept = {*storable, *(term for term, customers in terms.items() if customers >= min_customers)}

    numbers: dict[Pair, int] = {}  # by a pair without its id and time
    newest: list[tuple[float, float, str, date | None]] = []  # by number
    numbered, origins = [], []  # by sighting
    for part in (load() for load in parts):
        origins.append(part.origins)
        for place, (pair, timestamp) in enumerate(zip(part.pairs, part.timestamps, strict=True)):
            said, earlier = (" ".join(sorted(kept.intersection(t.split()))) for t in (pair.last, pair.earlier))
            template, reply_terms = sys.intern(pair.template), sys.intern(pair.reply_terms)
            key = pair._replace(
                id="", time=None, template=template, reply_terms=reply_terms, last=said, earlier=earlier
            )
            sighting = (timestamp, place / len(part.pairs), pair.id, pair.time)
            numbered.append(number := numbers.setdefault(key, len(numbers)))
            if number == len(newest):
                newest.append(sighting)
            elif sighting[:2] > newest[number][:2]:
                newest[number] = sighting
    sizes = Counter(numbered)
    ordered = sorted(numbers.items(), key=lambda entry: newest[entry[1]][:2], reverse=True)
    pairs = [
        key._replace(
            id=newest[number][2],
            time=newest[number][3],
            uses=uses[key.template],
            first_used=periods[key.template][0] if key.template in periods else None,
            last_used=periods[key.template][1] if key.template in periods else None,
            exchange_count=sizes[number],
        )
        for key, number in ordered
    ]
    return pairs, Origins(np.argsort([number for _, number in ordered])[numbered], np.concatenate(origins))
