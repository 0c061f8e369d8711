"""Spreadsheets: xlsx, xls and ods."""

import io
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook

from redraft.conversations.source import Source, Transcript
from redraft.conversations.tables.reader import read_table
from redraft.conversations.tables.table import TITLE_ROWS, Cells, below_header, cell_text, find_header, known_headers


def read_workbook(source: Source) -> Iterator[Transcript]:
    source.unit = "row"
    sheets = _sheets(source)
    headers = {name: find_header(rows[:TITLE_ROWS], source.options) for name, rows in sheets.items()}
    likely = [name for name, (_, cells) in headers.items() if known_headers(cells, source.options) >= 2] or list(sheets)
    if not likely:
        raise source.error("the workbook is empty")
    if len(likely) > 1:
        raise source.error(f"several sheets could hold the messages ({', '.join(likely)}): choose one with --sheet")
    name = likely[0]
    source.report.format = f"workbook, sheet {name!r}"
    if others := [other for other in sheets if other != name]:
        source.report.note(f"Other sheets were left out: {', '.join(others)}.")
    return read_table(below_header(source, headers[name], lambda: sheets[name]))


def _sheets(source: Source) -> dict[str, list[Cells]]:
    """The sheets that have anything on them, or the one that was asked for."""
    wanted = source.options.sheet
    try:
        with source.open_bytes() as file:
            book = CalamineWorkbook.from_filelike(io.BytesIO(file.read()))
        if wanted and wanted not in book.sheet_names:
            raise source.error(f"--sheet {wanted!r} is not one of its sheets: {', '.join(book.sheet_names)}")
        names = [wanted] if wanted else book.sheet_names
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        values = {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in sheets}
    except CalamineError as error:
        raise source.error(f"cannot be opened as a workbook: {error}") from None
    return {
        name: [(number, [cell_text(value) for value in row]) for number, row in enumerate(rows, 1)]
        for name, rows in values.items()
        if rows
    }
