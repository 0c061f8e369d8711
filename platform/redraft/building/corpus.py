"""From files to examples and pairs. Of large logs, only the newest part is ever held whole."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, filterfalse
from typing import NamedTuple

from redraft.building.compute import Compute
from redraft.building.examples import Example, examples_under, make_examples, without_forgotten
from redraft.building.holdout import check_enough, oldest_first
from redraft.building.informing import informed
from redraft.building.inputs import Inputs
from redraft.building.pairs import Sightings, merge_pairs, scrub_sentences, sight
from redraft.building.shards import Shard, read_into_shards, write_shard
from redraft.building.spill import SpillBlock, SpillStore
from redraft.conf.schema import Config, ScrubConfig
from redraft.conversations.identity import content_digest, digest
from redraft.conversations.reading import check_since, read_files
from redraft.conversations.report import ReadReport
from redraft.conversations.schema import Conversation
from redraft.knowledge.table import FactTable
from redraft.progress import track
from redraft.retrieval.pairs import write_pairs
from redraft.serialization import deserialize_value, serialize_value
from redraft.slots.guard import Guard, Rules
from redraft.slots.lexicon import WordCounts, count_words, lexicon_from
from redraft.slots.sentence_scrub import SentenceCounts
from redraft.state.bans import Bans

_BYTES_A_REPLY = 5000  # larger files are not tried in this process, as some readers hold a whole file


class Logs(NamedTuple):
    """Either the conversations, or their shards."""

    conversations: list[Conversation]
    shards: list[Shard]
    report: ReadReport


@dataclass(frozen=True)
class Corpus:
    rules: Rules
    examples: list[Example]  # what the models learn from, oldest first
    shards: list[Shard]  # if those are not all: every conversation, ready for slotting
    conversations: int
    fingerprint: str
    skipped: dict[str, int]
    bans: Bans


class StoredPairs(NamedTuple):
    parquet: bytes
    origins: bytes
    whole_count: int  # replies that lost no sentence
    counts: Counter[str]  # of `replies`, and of those that were `blanked`


class _Survey(NamedTuple):
    prepared_shard: Shard
    words: WordCounts
    newest: list[Conversation]
    conversations: int
    fingerprint: str


def read_logs(inputs: Inputs, config: Config, spill: SpillStore, compute: Compute) -> Logs:
    """Starts in this process, and starts again in shards if that proves too much."""
    most = config.corpus.max_replies
    small = _read_here(inputs, most) if inputs.size <= most * _BYTES_A_REPLY else None
    return small or Logs([], *read_into_shards(inputs.files, inputs.options, spill, compute, most))


def _read_here(inputs: Inputs, max_replies: int) -> Logs | None:
    conversations, report, replies = [], ReadReport(), 0
    for conversation in track(read_files(inputs.files, inputs.options, report), "Reading"):
        conversations.append(conversation)
        replies += conversation.count_replies()
        if replies > max_replies:
            return None
    check_since(inputs.options, report)
    return Logs(conversations, [], report)


def make_corpus(
    logs: Logs, facts: FactTable | None, bans: Bans, config: Config, spill: SpillStore, compute: Compute
) -> Corpus:
    shards: list[Shard] = []
    if logs.shards:
        words, newest, count, fingerprint = WordCounts(), [], 0, ""
        work = partial(_survey, facts, bans, config, config.corpus.max_replies // len(logs.shards), spill)
        for survey in compute.map(work, logs.shards, "Learning the vocabulary"):
            shards.append(survey.prepared_shard)
            words.add(survey.words)
            newest += survey.newest
            count, fingerprint = count + survey.conversations, digest(fingerprint, survey.fingerprint)
        conversations, lexicon = oldest_first(newest), lexicon_from(words, config.scrub.min_customers)
    else:
        conversations, lexicon = _prepared(logs.conversations, facts, bans, config), None
        count, fingerprint = len(conversations), digest(*map(content_digest, conversations))
    check_enough(conversations)
    guard, examples = make_examples(conversations, config.scrub, lexicon)
    if len(kept_examples := without_forgotten(examples, bans)) < len(examples):
        check_enough([*{id(example.conversation): example.conversation for example in kept_examples}.values()])
    return Corpus(guard.rules, kept_examples, shards, count, fingerprint, dict(logs.report.skipped), bans)


def store_pairs(corpus: Corpus, scrub: ScrubConfig, spill: SpillStore, compute: Compute) -> StoredPairs:
    if not corpus.shards:
        sightings = sight(corpus.examples)
        return StoredPairs(*_as_files([lambda: sightings], scrub.min_customers), _counts(corpus.examples))
    slot = partial(_slot, corpus.rules, corpus.bans, spill)
    blocks, shard_counts = zip(*compute.map(slot, corpus.shards, "Slotting every reply"), strict=True)
    (files,) = compute.map(partial(_merge, scrub), [blocks], "Merging pairs")
    return StoredPairs(*files, sum(shard_counts, Counter[str]()))


def _counts(examples: Sequence[Example]) -> Counter[str]:
    blanked = sum(any(slot.origin == "blank" for slot in example.template.slots) for example in examples)
    return Counter(replies=len(examples), blanked=blanked)


def _prepared(logs: Iterable[Conversation], facts: FactTable | None, bans: Bans, config: Config) -> list[Conversation]:
    ordered = oldest_first(filterfalse(bans.covers_conversation, logs))
    return informed(ordered, facts, config) if facts else ordered


def _survey(
    facts: FactTable | None, bans: Bans, config: Config, quota: int, spill: SpillStore, shard: Shard
) -> _Survey:
    conversations = _prepared(shard.read_conversations(), facts, bans, config)
    older = sum(total > quota for total in accumulate(map(Conversation.count_replies, reversed(conversations))))
    fingerprint = digest(*map(content_digest, conversations))
    newest = conversations[min(older, len(conversations) - 1) :]
    prepared_shard = write_shard(conversations, spill)
    return _Survey(prepared_shard, count_words(conversations), newest, len(conversations), fingerprint)


def _slot(rules: Rules, bans: Bans, spill: SpillStore, shard: Shard) -> tuple[SpillBlock, Counter[str]]:
    examples = without_forgotten(examples_under(Guard(rules), list(shard.read_conversations())), bans)
    (block,) = spill.write_blocks([serialize_value(sight(examples), Sightings)])
    return block, _counts(examples)


def _merge(scrub: ScrubConfig, blocks: Sequence[SpillBlock]) -> tuple[bytes, bytes, int]:
    parts: Sequence[Callable[[], Sightings]] = [partial(_read_sightings, block) for block in blocks]
    if not scrub.public_logs:
        parts = scrub_sentences(parts, SentenceCounts(scrub.min_customers))
    return _as_files(parts, scrub.min_customers)


def _read_sightings(block: SpillBlock) -> Sightings:
    return deserialize_value(block.read_bytes(), Sightings)


def _as_files(parts: Sequence[Callable[[], Sightings]], min_customers: int) -> tuple[bytes, bytes, int]:
    pairs, origins = merge_pairs(parts, min_customers)
    return write_pairs(pairs), origins.to_bytes(), sum(pair.exchange_count for pair in pairs if pair.is_whole)
