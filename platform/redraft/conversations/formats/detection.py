"""Chooses a file's reader: by an option, by its suffix, or by how it starts."""

import re
from collections.abc import Callable, Iterator

from redraft.conversations.formats import babi, parlai
from redraft.conversations.formats.chatterbot import read_chatterbot
from redraft.conversations.formats.delimited import find_layout, read_delimited
from redraft.conversations.formats.json_text import read_json
from redraft.conversations.formats.lines import read_eou, read_pairs
from redraft.conversations.formats.workbook import read_workbook
from redraft.conversations.options import FORMATS
from redraft.conversations.source import Source, Transcript
from redraft.conversations.tables.table import known_headers

_READERS: dict[str, Callable[[Source], Iterator[Transcript]]] = {
    "json": read_json,
    "table": read_delimited,
    "chatterbot": read_chatterbot,
    "parlai": parlai.read_parlai,
    "babi": babi.read_babi,
    "eou": read_eou,
    "pairs": read_pairs,
}
_BY_SUFFIX = {".json": "json", ".jsonl": "json", ".ndjson": "json", ".yml": "chatterbot", ".yaml": "chatterbot"}
_BY_SUFFIX |= {".csv": "table"}
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
DATA_SUFFIXES = frozenset({*_BY_SUFFIX, *_WORKBOOKS, ".parquet", ".tsv", ".txt"})

_JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*(?:\{|\[|"))')
_COLUMN_NAME = re.compile(r"[A-Za-z]+(?:_\w+|\d+)")  # such as cust_msg or col1


def read_file(source: Source) -> Iterator[Transcript]:
    if source.suffix in _WORKBOOKS:
        return read_workbook(source)
    if source.suffix == ".parquet":
        from redraft.conversations.formats.parquet import read_parquet  # pyarrow is slow to import

        return read_parquet(source)
    if not source.head.strip():
        source.report.format = "empty"
        return iter(())
    return _READERS[source.options.input_format or _BY_SUFFIX.get(source.suffix) or _recognise(source)](source)


def _recognise(source: Source) -> str:
    lines = [line for line in source.head.split("\n")[:50] if line.strip()] or [source.head.strip()]
    numbers = [int(match[1]) for line in lines[:2] if (match := parlai.NUMBERED.match(line))]
    if _JSON_START.match(source.head):
        return "json"
    if numbers and babi.SIGNS.search(source.head):
        return "babi"
    if parlai.FIELD.search(lines[0]) or (numbers in ([1, 1], [1, 2], [1] * len(lines)) and "\t" in source.head):
        return "parlai"
    if "__eou__" in lines[0]:
        return "eou"
    if known_headers(find_layout(source)[1][1], source.options) >= 2:
        return "table"
    if any(line.startswith("conversations:") for line in lines):
        return "chatterbot"
    cells = [cell.strip() for cell in lines[0].rstrip().split("\t")]
    if len(cells) == 2:
        has_header = known_headers(cells, source.options) or all(map(_COLUMN_NAME.fullmatch, cells))
        has_ids = all(line.partition("\t")[0].strip().isdigit() for line in lines)
        return "table" if has_header or has_ids else "pairs"
    if source.suffix == ".tsv" or len(cells) > 2:
        return "table"
    raise source.error(f"the format is not recognised: name it with --input-format ({', '.join(FORMATS)})")
