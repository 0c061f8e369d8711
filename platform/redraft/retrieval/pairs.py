"""The scrubbed pairs that replies are retrieved from."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet

from redraft.conversations.identity import digest
from redraft.retrieval.index import Documents
from redraft.slots.template import Template


class Pair(NamedTuple):
    """A situation and its reply. Terms are sorted, so that no message can be read back."""

    id: str
    template: str
    reply_terms: str
    last: str
    earlier: str
    tags: str
    time: date | None
    uses: int  # how many customers got this template, in any situation
    first_used: date | None
    last_used: date | None
    state: str = ""  # a `RecordState`; empty only in a file of format 3 or earlier, until that is migrated
    is_whole: bool = True  # false if the storage rule removed a sentence
    exchange_count: int = 1  # how many logged replies were merged into this pair


_TYPES = {
    "is_whole": pa.bool_(),
    "exchange_count": pa.int32(),
    "time": pa.date32(),
    "uses": pa.int32(),
    "first_used": pa.date32(),
    "last_used": pa.date32(),
}
_SCHEMA = pa.schema([(name, _TYPES.get(name, pa.string())) for name in Pair._fields])


def replace_template(pair: Pair, template: Template) -> Pair:
    """With what the storage rule left of its reply. If that is nothing, only the pair's id and time remain: its row is
    never retrieved, and holds the origins by which its customer can still be erased."""
    if not template.terms:
        return Pair(pair.id, "", "", "", "", "", pair.time, 0, None, None, "none", is_whole=False)
    if str(template) == pair.template:
        return pair
    return pair._replace(template=str(template), reply_terms=template.indexed, is_whole=False)


# Stands for all tags of a request that the model has not seen. Such a request gets only untagged replies, since the
# tag may be another brand's.
UNSEEN_TAG = "\0unseen"


def has_tags(pair: Pair, tags: Sequence[str]) -> bool:
    return not pair.tags if UNSEEN_TAG in tags else set(pair.tags.split()).issuperset(tag_terms(tags))


def tag_terms(tags: Iterable[str]) -> list[str]:
    """Digests, since a tag may hold spaces or someone's name, and is only ever compared."""
    return sorted({digest(tag.strip().casefold()) for tag in tags if tag != UNSEEN_TAG})


def documents_of(pairs: Sequence[Pair], rows: Sequence[int] | None = None) -> Documents:
    return Documents(
        context=[f"{pair.last} {pair.last} {pair.earlier}" for pair in pairs],
        reply=[pair.reply_terms for pair in pairs],
        tags=[pair.tags for pair in pairs],
        own_rows=rows,
    )


def write_pairs(pairs: Sequence[Pair]) -> bytes:
    sink = pa.BufferOutputStream()
    pyarrow.parquet.write_table(pa.table(list(zip(*pairs, strict=True)), schema=_SCHEMA), sink, compression="zstd")
    return bytes(sink.getvalue())


def read_pairs(data: bytes) -> list[Pair]:
    table = pyarrow.parquet.ParquetFile(pa.BufferReader(data)).read()
    return list(map(Pair, *(table[name].to_pylist() for name in Pair._fields if name in table.column_names)))
