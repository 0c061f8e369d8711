"""Adds the replies of new logs to the index, with no training."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from redraft.building.examples import examples_under, without_forgotten
from redraft.building.holdout import oldest_first
from redraft.building.pairs import Sightings, merge_pairs, scrub_sentences, sight
from redraft.conversations.schema import Conversation
from redraft.errors import DataError
from redraft.slots.guard import Guard
from redraft.slots.lexicon import count_words, lexicon_from
from redraft.slots.sentence_scrub import SentenceCounts
from redraft.state.bans import Bans
from redraft.state.changes import Added
from redraft.state.requests import Gained
from redraft.state.shelf import rules_with
from redraft.storage.model import ModelDirectory

MAX_REPLIES = 20_000  # at once; a running service pauses while it indexes them

# Each addition takes a block of rows at random, above any model's, so that writers need not agree on an order.
_FIRST_ROW, _ROWS = 2**30, 2**30


def add(model: ModelDirectory, conversations: Iterable[Conversation]) -> Gained:
    if not model.has_logs:
        raise DataError(
            f"{model.files.location} was built without logs, so none can be added to it; build it with them"
        )
    journal, min_customers = model.journal, model.config.scrub.min_customers
    bans, earlier = Bans.read(journal), [*journal.read(Added).values()]
    logs = oldest_first(one.merged() for one in _bounded(conversations) if not bans.covers_conversation(one))
    known, own = model.rules.lexicon, lexicon_from(count_words(logs), min_customers)
    words = {word: count for word, count in own.words.items() if word not in known.words}
    added = Added(pairs={}, origins={}, words=words, proper=sorted(own.proper.intersection(words)))
    rules = rules_with(model.rules, [*earlier, added])
    examples = without_forgotten(examples_under(Guard(rules), logs), bans)
    had = {origin.reply for one in earlier for origins in one.origins.values() for origin in origins}
    had.update(model.list_reply_ids())
    new = [example for example in examples if example.id not in had]
    parts: Sequence[Callable[[], Sightings]] = [partial(sight, new)]
    if new and not model.config.scrub.public_logs:
        counts = SentenceCounts(min_customers)
        counts.add_stored_replies(pair.template for pair in model.pairs)
        parts = scrub_sentences(parts, counts)
    labels = (feature.removeprefix("0:") for feature in model.matcher.terms.context_features)
    pairs, origins = merge_pairs(parts, min_customers, storable={*rules.lexicon.words, *labels})
    # Nothing is kept of a withheld reply, so that it counts again when later logs repeat it with more customers.
    rows = [row for row, pair in enumerate(pairs) if pair.template]
    if rows:
        first = _free_block(earlier, len(rows))
        added.key, key = journal.get_or_create_key()
        origins = origins.convert(key, decrypt=False)
        added.pairs = {first + offset: pairs[row] for offset, row in enumerate(rows)}
        added.origins = {first + offset: list(origins.of(row)) for offset, row in enumerate(rows)}
        journal.write(added)
    added_count = sum(pairs[row].exchange_count for row in rows)
    return Gained(added=added_count, known=len(examples) - len(new), withheld=len(new) - added_count)


def _bounded(conversations: Iterable[Conversation]) -> Iterable[Conversation]:
    replies = 0
    for conversation in conversations:
        if (replies := replies + conversation.count_replies()) > MAX_REPLIES:
            raise DataError(f"more than {MAX_REPLIES:,} replies cannot be added at once; build a model with them")
        yield conversation


def _free_block(earlier: Sequence[Added], size: int) -> int:
    taken = [(min(one.pairs), max(one.pairs)) for one in earlier if one.pairs]
    while True:
        first = _FIRST_ROW + secrets.randbelow(_ROWS - size)
        if all(first + size <= low or high < first for low, high in taken):
            return first
