"""Text with one dialogue a line: turns that end in `__eou__`, or a message and its reply with a tab between."""

import re
from collections.abc import Iterator

from redraft.conversations.formats.delimited import delimited_rows, find_layout
from redraft.conversations.source import Source, Transcript, alternating

_QUOTED_CELL = re.compile(r'(?:^|\t)"[^"]*(?:""[^"]*)*"(?:\t|$)', re.MULTILINE)  # as a spreadsheet saves it


def read_eou(source: Source) -> Iterator[Transcript]:
    source.report.format = "__eou__ dialogues"
    for number, line in source.filled_lines():
        if "__eot__" in line:  # then `__eou__` only ends a message within a turn
            turns = ["\n".join(map(str.strip, turn.split("__eou__"))) for turn in line.split("__eot__")]
            yield Transcript(number, {"messages": alternating(turns)})
        elif "__eou__" in line:
            yield Transcript(number, {"messages": alternating(line.split("__eou__"))})
        else:
            source.reject("expected turns that end in __eou__", number)


def read_pairs(source: Source) -> Iterator[Transcript]:
    """Two columns and no header. Without tabs, the file is taken for CSV."""
    source.report.format = "pairs without a header"
    delimiter = "\t" if "\t" in source.head else find_layout(source)[0]
    if delimiter == "\t" and not _QUOTED_CELL.search(source.head):
        rows = ((number, line.split("\t")) for number, line in source.filled_lines())
    else:
        rows = (row for row in delimited_rows(source, delimiter) if any(row[1]))
    for number, cells in rows:
        if len(cells) < 2 or any(cell.strip() for cell in cells[2:]):
            source.reject(f"expected a message and its reply, and found {len(cells)} field(s)", number)
        elif len(messages := alternating(cells[:2])) == 2:
            yield Transcript(number, {"messages": messages})
        else:
            source.skip("no answer" if cells[0].strip() else "no question", number)
