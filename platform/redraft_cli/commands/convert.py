"""`redraft convert`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from redraft.conversations.options import ReadOptions
from redraft.errors import DataError
from redraft_cli.read_options import read_options

if TYPE_CHECKING:
    from redraft.conversations.schema import Conversation


@click.command()
@click.argument("data", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="-",
    help="A .jsonl or .jsonl.gz file. [default: standard output]",
)
@read_options
def convert(data: tuple[Path, ...], out: Path, options: ReadOptions) -> None:
    """Write logs in the native format, cleaned and merged."""
    from redraft.conversations.reading import ReadReport, read_conversations
    from redraft.conversations.writing import write_conversations

    if out.exists() and any(path.exists() and out.samefile(path) for path in data):
        raise DataError(f"{out} is also an input: choose another --out")
    report = ReadReport()

    def conversations() -> Iterator["Conversation"]:
        yield from read_conversations(data, options, report)
        if not report.replies:  # every other cause is an error of a file
            raise DataError("no replies were found: every conversation with a reply is older than --since")

    if out == Path("-"):
        sys.stdout.buffer.writelines(conversation.to_json() + b"\n" for conversation in conversations())
    else:
        write_conversations(conversations(), out)
    click.echo(f"Wrote {report.conversations:,} conversations with {report.replies:,} replies.", err=True)
    for reason, count in report.skipped.most_common():
        click.echo(f"Skipped {count:,}: {reason}.", err=True)
