"""`redraft inspect`."""

import json
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import click

from redraft.conversations.options import ReadOptions
from redraft.conversations.report import FileReport, ReadReport
from redraft_cli.read_options import read_options

PREVIEW_CONVERSATIONS = 2000


@click.command()
@click.argument("data", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option("--pairs", type=click.IntRange(0), default=3, show_default=True, help="How many pairs to show.")
@read_options
def inspect(data: tuple[Path, ...], as_json: bool, pairs: int, options: ReadOptions) -> None:
    """Show how logs are read, before building from them."""
    from redraft.conversations.reading import read_conversations

    report = ReadReport()
    conversations = read_conversations(data, options, report, require_replies=False)
    first = list(islice(conversations, PREVIEW_CONVERSATIONS))
    for _ in conversations:  # the report is complete once all are read
        pass
    examples: list[tuple[str, str]] = []
    if pairs and report.replies:
        from redraft.building.preview import preview_pairs

        examples = preview_pairs(first, pairs)
    click.echo(_as_json(report, examples) if as_json else "\n".join(_as_lines(report, examples)))


def _as_json(report: ReadReport, examples: list[tuple[str, str]]) -> str:
    totals = {"conversations": report.conversations, "messages": report.messages, "replies": report.replies}
    pairs = [{"message": message, "reply": reply} for message, reply in examples]
    return json.dumps({**totals, "skipped": report.skipped, **asdict(report), "pairs": pairs}, indent=2)


def _as_lines(report: ReadReport, examples: list[tuple[str, str]]) -> Iterator[str]:
    for file in report.files:
        yield click.style(_printable(file.path), bold=True)
        for label, values in _sections(file).items():
            for position, value in enumerate(values):
                yield f"  {'' if position else label:<9}{_printable(value)}"
        yield ""
    for path in report.ignored:
        yield f"Not read: {_printable(path)}"
    if len(report.files) > 1:
        yield f"In all: {_counts(report)}\n"
    if not report.replies:
        yield "There are no replies to learn from: a reply is the answering side's turn after a customer's."
    for message, reply in examples:
        yield f"customer  {textwrap.shorten(_printable(message), 300)}"
        yield f"reply     {textwrap.shorten(_printable(reply), 600)}\n"


def _sections(file: FileReport) -> dict[str, list[str]]:
    return {
        "format": [file.format],
        "columns": [f"{meaning.replace('_', ' ')}: {header}" for meaning, header in file.columns.items()],
        "roles": [f"{word} -> {side}" for word, side in file.roles.items()],
        "found": [_counts(file)],
        "skipped": [
            f"{reason}: {rows.count:,} ({'; '.join(rows.first)}{'; ...' if rows.count > len(rows.first) else ''})"
            for reason, rows in file.skipped.items()
        ],
        "removed": [f"{what}: from {count:,} messages" for what, count in file.cleaned.items()],
        "notes": file.notes,
        "error": [file.error] if file.error else [],
    }


def _counts(report: FileReport | ReadReport) -> str:
    return f"{report.conversations:,} conversations, {report.messages:,} messages, {report.replies:,} replies"


def _printable(text: str) -> str:
    """Customers wrote this text, so it may not move the cursor or colour the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)
