"""The knowledge base as it is stored: each record with its search terms and its owner."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from hashlib import blake2b
from itertools import pairwise
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from redraft.conversations.source import Source, text_source
from redraft.errors import ConfigError, DataError
from redraft.knowledge.records import Record, read_records
from redraft.progress import track
from redraft.text.tokens import STOP_WORDS, is_cjk, words

MAX_RECORD_CHARS = 50_000  # as JSON
COMMON = 1000  # records; how many have a term is stored only above this

_COLUMNS = ("record", "terms", "owner")


@dataclass(frozen=True)
class FactsFile:
    """Records are public, or each belongs to the customer in its `owner` column. There is no default."""

    path: str | Path
    public: bool = False
    owner: str | None = None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        if self.public == (self.owner is not None):
            raise ConfigError(
                "--facts needs either --facts-public, if anyone may be told any record, or --facts-owner COLUMN"
            )


def facts_file(path: str | Path | None, public: bool, owner: str | None, encoding: str) -> FactsFile | None:
    if path is None and (public or owner is not None):
        raise ConfigError("--facts-public and --facts-owner need --facts FILE")
    return None if path is None else FactsFile(path, public, owner, encoding)


def search_terms(text: str) -> list[str]:
    """Words without a plural's s; Chinese gives each pair of neighbouring characters."""
    found = words(text)
    pairs = [] if text.isascii() else [a + b for a, b in pairwise(found) if is_cjk(a) and is_cjk(b)]
    kept = (word for word in found if word not in STOP_WORDS and not is_cjk(word))
    return [*(w.removesuffix("'s").removesuffix("s") if len(w) > 3 and w[0].isalpha() else w for w in kept), *pairs]


def owner_term(customer: str) -> str:
    """Ids that differ in case are different customers. E-mail addresses are not."""
    label = customer.strip()
    return blake2b((label.casefold() if "@" in label else label).encode(), digest_size=16).hexdigest()


@dataclass(frozen=True)
class FactTable:
    table: pa.Table

    @classmethod
    def read(cls, file: FactsFile) -> "FactTable":
        with text_source(file.path, file.encoding) as source:
            rows = [
                _row(source, line, record, file.owner) for line, record in track(read_records(source), "Reading facts")
            ]
        if not rows:
            raise DataError(f"{file.path} has no records")
        counts = Counter(term for _, terms, _ in rows for term in terms.split())
        common = {term: count for term, count in counts.items() if count > COMMON}
        columns = [pa.array(column, pa.large_string()) for column in zip(*rows, strict=True)]
        return cls(pa.table(columns, _COLUMNS, metadata={"common": json.dumps(common)}))

    @classmethod
    def from_bytes(cls, data: bytes) -> "FactTable":
        return cls(pyarrow.parquet.ParquetFile(pa.BufferReader(data)).read())

    def to_bytes(self) -> bytes:
        sink = pa.BufferOutputStream()
        pyarrow.parquet.write_table(self.table, sink, compression="zstd")
        return bytes(sink.getvalue())

    def __len__(self) -> int:
        return len(self.table)

    def find_rows(self, matches_owner: Callable[[str], bool]) -> list[int]:
        """`matches_owner` takes an `owner_term`."""
        return [row for row, owner in enumerate(self.table["owner"].to_pylist()) if owner and matches_owner(owner)]

    def drop_rows(self, matches_owner: Callable[[str], bool]) -> "FactTable":
        rows = set(self.find_rows(matches_owner))
        return FactTable(self.table.filter([row not in rows for row in range(len(self))])) if rows else self

    def common_terms(self) -> dict[str, int]:
        return dict(json.loads(self.table.schema.metadata[b"common"]))

    def record(self, row: int) -> Record:
        return dict(json.loads(self.table["record"][row].as_py()))


def _row(source: Source, line: int, record: Record, owner_column: str | None) -> tuple[str, str, str]:
    text, owner = json.dumps(record, ensure_ascii=False), ""
    if len(text) > MAX_RECORD_CHARS:
        raise source.error(f"the record is longer than the limit of {MAX_RECORD_CHARS:,} characters", line)
    if owner_column is not None:
        alike = (value for name, value in record.items() if name.casefold() == owner_column.casefold())
        label = record[owner_column] if owner_column in record else next(alike, None)
        if type(label) not in (str, int) or not str(label).strip():
            raise source.error(f"the record has no owner in {owner_column!r}; it has {', '.join([*record][:20])}", line)
        owner = owner_term(str(label))
    return text, " ".join(dict.fromkeys(search_terms("\n".join(_texts(record))))), owner


def _texts(node: Any) -> Iterator[str]:
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _texts(child)
    elif node is not None:
        yield str(node)
