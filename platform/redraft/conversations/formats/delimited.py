"""CSV and its kin, with commas, semicolons, tabs or bars."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from redraft.conversations.limits import MAX_LINE_CHARS
from redraft.conversations.source import HEAD_CHARS, Source, Transcript
from redraft.conversations.tables.reader import read_table
from redraft.conversations.tables.table import TITLE_ROWS, Cells, below_header, find_header, known_headers

_NAMES = {",": "CSV", ";": "CSV with semicolons", "\t": "TSV", "|": "CSV with bars"}

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))  # the default, 128 KiB, is less than some e-mails


def read_delimited(source: Source) -> Iterator[Transcript]:
    delimiter, header = find_layout(source)
    source.report.format = _NAMES[delimiter]
    return read_table(below_header(source, header, lambda: delimited_rows(source, delimiter)))


def find_layout(source: Source) -> tuple[str, Cells]:
    """The delimiter that gives the most recognisable header, and that header."""
    headers = {}
    for delimiter in _NAMES:
        reader = csv.reader(io.StringIO(source.head), delimiter=delimiter, skipinitialspace=True)
        top, start = [], 1
        for cells in islice(reader, TITLE_ROWS):
            top.append((start, cells))
            start = reader.line_num + 1
        headers[delimiter] = find_header(top, source.options)
    first_line = source.head.lstrip().partition("\n")[0]
    best = max(headers, key=lambda mark: (known_headers(headers[mark][1], source.options), first_line.count(mark)))
    return best, headers[best]


def delimited_rows(source: Source, delimiter: str) -> Iterator[Cells]:
    """Each row with the line it starts on. A stray quote is an error: leniency would let it swallow later rows."""
    quote = None if delimiter == "\t" and _has_bare_quotes(source.head) else '"'
    reader = csv.reader(source.lines(), delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise source.error(
            f'a quote is not closed, or one inside a cell is not doubled as "" ({error})', start
        ) from None


def _has_bare_quotes(head: str) -> bool:
    """Spreadsheets quote the cells of a TSV file as in CSV. Databases and scripts leave quotes as they are."""
    whole = head if len(head) < HEAD_CHARS else head.rpartition("\n")[0]
    lines = [line for line in whole.split("\n") if line]
    if len({line.count("\t") for line in lines}) > 1:
        return False
    cells = (cell.strip() for line in lines for cell in line.split("\t"))
    return any(cell.startswith('"') and not cell[1:].endswith('"') for cell in cells)
