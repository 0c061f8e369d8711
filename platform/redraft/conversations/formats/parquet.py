"""Parquet: flat tables, or records with a list of messages."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from redraft.conversations.formats.records import read_records
from redraft.conversations.source import Source, Transcript
from redraft.conversations.tables.reader import read_table
from redraft.conversations.tables.table import Table, cell_text


def read_parquet(source: Source) -> Iterator[Transcript]:
    source.unit = "row"
    source.report.format = "Parquet"
    first = next(_batches(source), None)
    if first is None or any(map(pa.types.is_nested, first.schema.types)):
        return read_records(source, lambda: enumerate(_records(source), 1))
    return read_table(Table(source, first.schema.names, lambda: enumerate(_rows(source), 1)))


def _records(source: Source) -> Iterator[dict[str, Any]]:
    for batch in _batches(source):
        yield from batch.to_pylist()


def _rows(source: Source) -> Iterator[list[str]]:
    for batch in _batches(source):
        yield from map(list, zip(*(map(cell_text, column.to_pylist()) for column in batch.columns), strict=True))


def _batches(source: Source) -> Iterator[pa.RecordBatch]:
    try:
        with source.open_bytes() as file:
            yield from pq.ParquetFile(file).iter_batches(batch_size=1024, use_threads=False)
    except pa.ArrowException as error:
        raise source.error(f"cannot be read as Parquet: {error}") from None
