"""Splits logs that outgrow one process into shards. A customer is in one shard, so counts of customers add up."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, cast, get_args, get_origin

from pydantic import BaseModel, TypeAdapter

from redraft.building.compute import Compute
from redraft.building.spill import SpillBlock, SpillStore
from redraft.conversations.identity import customer_of
from redraft.conversations.options import ReadOptions
from redraft.conversations.reading import check_since, read_files
from redraft.conversations.report import ReadReport
from redraft.conversations.schema import Conversation
from redraft.conversations.source import File

_SHARD_REPLIES = 20_000
_MOST_READERS = 64
_RUN_BYTES = 2**27
_BLOCK_ROWS = 256
_HASH_LIMIT = 2**32

_Row = tuple[int, bytes]  # the hash of the customer, and the conversation as JSON


class _RowBlock(NamedTuple):
    min_hash: int
    max_hash: int
    data: SpillBlock


class Shard(NamedTuple):
    """The conversations in `blocks` whose customer hash is in [`low`, `high`)."""

    blocks: Sequence[_RowBlock]
    low: int = 0
    high: int = _HASH_LIMIT

    def read_conversations(self) -> Iterator[Conversation]:
        parse_fields = _make_parser(Conversation)
        for block in self.blocks:
            for line in block.data.read_bytes().split(b"\n"):
                customer_hash, _, conversation = line.partition(b" ")
                if self.low <= int(customer_hash) < self.high:
                    yield parse_fields(json.loads(conversation))


def read_into_shards(
    files: Sequence[File], options: ReadOptions, spill: SpillStore, compute: Compute, sample_size: int
) -> tuple[list[Shard], ReadReport]:
    """Files are read side by side, and each by one reader. No shard is expected to be larger than `sample_size`."""
    paths = [file.absolute() if isinstance(file, Path) else file for file in files]
    groups = [paths[n::_MOST_READERS] for n in range(min(len(paths), _MOST_READERS))]
    is_local = any(isinstance(file, Path) for file in files)
    blocks, report = list[_RowBlock](), ReadReport()
    write_runs = partial(_write_runs, options, spill)
    for group_blocks, group_report in compute.map(write_runs, groups, "Reading", on_this_machine=is_local):
        blocks += group_blocks
        report.files += group_report.files
    check_since(options, report)
    shard_count = 1 + report.replies // min(_SHARD_REPLIES, sample_size)
    shards = [
        Shard([block for block in blocks if block.min_hash < high and block.max_hash >= low], low, high)
        for low, high in pairwise(n * _HASH_LIMIT // shard_count for n in range(shard_count + 1))
    ]
    return shards, report


def write_shard(conversations: Iterable[Conversation], spill: SpillStore) -> Shard:
    """Return a shard that reads `conversations` back in the same order."""
    return Shard(_write_rows(list(map(_make_row, conversations)), spill))


def _write_runs(options: ReadOptions, spill: SpillStore, files: Sequence[File]) -> tuple[list[_RowBlock], ReadReport]:
    """Each run is sorted by customer hash, so that a shard overlaps few of its blocks."""
    blocks, report = list[_RowBlock](), ReadReport()
    for rows in _split_into_runs(read_files(files, options, report)):
        blocks += _write_rows(sorted(rows, key=lambda row: row[0]), spill)
    return blocks, report


def _split_into_runs(conversations: Iterable[Conversation]) -> Iterator[list[_Row]]:
    rows, byte_count = [], 0
    for conversation in conversations:
        rows.append(_make_row(conversation))
        byte_count += len(rows[-1][1])
        if byte_count >= _RUN_BYTES:
            yield rows
            rows, byte_count = [], 0
    if rows:
        yield rows


def _make_row(conversation: Conversation) -> _Row:
    return zlib.crc32(customer_of(conversation).encode()), conversation.to_json()


def _write_rows(rows: Sequence[_Row], spill: SpillStore) -> list[_RowBlock]:
    chunks = [rows[start : start + _BLOCK_ROWS] for start in range(0, len(rows), _BLOCK_ROWS)]
    blocks = spill.write_blocks(b"\n".join(b"%d %b" % row for row in chunk) for chunk in chunks)
    return [_RowBlock(min(chunk)[0], max(chunk)[0], block) for chunk, block in zip(chunks, blocks, strict=True)]


@cache
def _make_parser(annotation: Any) -> Callable[[Any], Any]:
    """Return a function that converts decoded JSON to `annotation` without running the models' validators. Those check
    input limits, which a conversation may exceed after its messages are merged or facts are added."""
    if get_origin(annotation) is list:
        parse_item = _make_parser(*get_args(annotation))
        return lambda items: list(map(parse_item, items))
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        parsers = {name: _make_parser(cast(Any, field.annotation)) for name, field in annotation.model_fields.items()}
        return lambda fields: annotation.model_construct(**{name: parsers[name](fields[name]) for name in fields})
    return TypeAdapter(annotation).validator.validate_python
