"""Logs of more than `corpus.max_replies` are learned from in shards."""

from datetime import datetime
from functools import partial

import pytest

from redraft.building.compute import Compute
from redraft.building.corpus import make_corpus, read_logs, store_pairs
from redraft.building.examples import examples_under
from redraft.building.holdout import oldest_first
from redraft.building.inputs import Inputs
from redraft.building.pairs import merge_pairs, scrub_sentences, sight
from redraft.building.shards import write_shard
from redraft.building.spill import SpillStore
from redraft.conf.compose import compose_config
from redraft.conversations.limits import MAX_MESSAGE_CHARS
from redraft.conversations.options import ReadOptions
from redraft.conversations.reading import read_conversations
from redraft.errors import DataError
from redraft.retrieval.pairs import read_pairs
from redraft.slots.guard import Guard
from redraft.slots.lexicon import count_words, lexicon_from
from redraft.slots.sentence_scrub import SentenceCounts
from redraft.state.bans import Bans
from redraft.storage.places import Place
from support.logs import SAMPLE, parsed, read_lines, talk, write_lines

CONFIG = compose_config(["corpus.max_replies=200"])


def corpus_of(files, folder, options=None):
    logs = read_logs(Inputs.read(files, options=options), CONFIG, SpillStore(Place.at(folder / "read")), Compute())
    assert not logs.conversations
    return make_corpus(logs, None, Bans(), CONFIG, SpillStore(Place.at(folder / "slotted")), Compute())


def test_shards_give_the_words_and_pairs_of_the_whole(tmp_path):
    secret = [talk(f"My zanzibar parcel, try {n}", "Noted.", customer=f"z{n % 2}") for n in range(40)]
    shared = [talk("Is there a quokka?", "No.", customer=f"q{n}", time=f"2020-01-0{n + 1}") for n in range(3)]
    files = [SAMPLE, write_lines(tmp_path / "more.jsonl", [*secret, *shared, *read_lines(SAMPLE)[:50]])]
    corpus, whole = corpus_of(files, tmp_path), oldest_first(read_conversations(files))
    assert len(corpus.shards) > 4
    assert 100 < len(corpus.examples) <= 200
    assert corpus.conversations == len(whole)
    assert corpus.rules.lexicon.model_dump() == lexicon_from(count_words(whole), 3).model_dump()

    pairs = read_pairs(
        store_pairs(corpus, compose_config().scrub, SpillStore(Place.at(tmp_path / "pairs")), Compute()).parquet
    )
    unsharded = [partial(sight, examples_under(Guard(corpus.rules), whole))]
    expected, _ = merge_pairs(scrub_sentences(unsharded, SentenceCounts(3)), 3)
    assert not any(pair.template == "Noted." for pair in pairs)
    assert [pair for pair in pairs if pair.time] == [pair for pair in expected if pair.time]
    assert {pair[1:] for pair in pairs} == {pair[1:] for pair in expected}
    stored = " ".join(pair.last for pair in pairs)
    assert ("quokka" in stored, "zanzibar" in stored) == (True, False)


def test_shard_preserves_all_fields_and_oversized_merged_messages(tmp_path):
    fields = {"id": 7, "time": "2020-01-01T23:00-05:00", "facts": [{"sizes": [1.5, None]}], "profile": {"a": "b"}}
    detailed = parsed("Where\nis it? 你好", {"status": "sent"}, "Sent.", tags=["eu"], **fields)
    oversized = parsed("a" * MAX_MESSAGE_CHARS)
    oversized = oversized.model_copy(update={"messages": oversized.messages * 2}).merged()
    conversations = [detailed, oversized] * 2
    shard = write_shard(conversations, SpillStore(Place.at(tmp_path)))
    assert list(shard.read_conversations()) == conversations


def test_a_bad_line_far_in_is_named(tmp_path):
    (tmp_path / "logs.jsonl").write_text(SAMPLE.read_text() + '{"messages": 3}\n')
    with pytest.raises(DataError, match=r"logs\.jsonl.*301"):
        corpus_of([tmp_path / "logs.jsonl"], tmp_path)
    corpus = corpus_of([tmp_path / "logs.jsonl"], tmp_path, ReadOptions(skip_invalid=True))
    assert corpus.skipped == {"invalid": 1}


def test_since_needs_a_date_in_only_one_file(tmp_path):
    undated = write_lines(tmp_path / "undated.jsonl", [talk("Hello", "Hi")])
    assert corpus_of([SAMPLE, undated], tmp_path, ReadOptions(since=datetime(2000, 1, 1))).conversations == 301
