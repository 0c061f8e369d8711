"""Line breaks that an export wrote as a backslash and `n`."""

import re
from collections.abc import Callable

from redraft.conversations.tables.table import Table
from redraft.conversations.vocabulary import key

_QNA_MAKER_COLUMNS = {"qnaid", "iscontextonly", "suggestedquestions"}
# An escape between sentences, paragraphs or list items, unlike those in `C:\new` and `print("done\n")`.
_LINE_BREAK = re.compile(r"\\n\\n\w|\\r\\n\w|(?:\w\w[.!?:,] ?|[。！？])\\n[\w *-]|[\w)]\\n(?:[A-Z][a-z ]|[-*] |\d\. )")
_ESCAPE = re.compile(r"(?P<path>\b[A-Za-z]:(?:\\(?!r\\n|n(?:\\n|[A-Z\d*-]))[\w$~.-]+)+)|\\r\\n|\\[nt\\]")
_CHARACTERS = {r"\r\n": "\n", r"\n": "\n", r"\t": "\t", "\\\\": "\\"}


def make_text_getter(table: Table, column: int) -> Callable[[list[str]], str]:
    """A function from a row's cells to the text in `column`, with escapes decoded if the export uses them."""
    sample = table.sample(column)
    may_have_escapes = table.is_grid and not any("\n" in cell for cell in sample)
    has_escapes = bool(_QNA_MAKER_COLUMNS.intersection(map(key, table.header))) or (
        may_have_escapes and any(_LINE_BREAK.search(cell) for cell in sample if "\\" in cell)
    )

    def get_text(cells: list[str]) -> str:
        text = cells[column]
        if "\\" not in text or not (has_escapes or (may_have_escapes and _LINE_BREAK.search(text))):
            return text
        table.source.report.note(rf"In the column {table.header[column]!r}, \n was read as a line break.")
        return _ESCAPE.sub(lambda match: match["path"] or _CHARACTERS[match[0]], text).strip()

    return get_text
