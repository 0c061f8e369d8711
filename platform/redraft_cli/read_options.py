"""The options of every command that reads logs."""

import functools
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from redraft.conversations.options import COLUMNS, FORMATS, ReadOptions, column_option

_DATE = click.DateTime(["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%S%z"])


def _repeated(flag: str, name: str, description: str) -> Callable[[Any], Any]:
    return click.option(flag, name, multiple=True, metavar="VALUE", help=f"{description} Repeatable.")


_OPTIONS = [
    click.option("--since", type=_DATE, metavar="DATE", help="Leave out conversations older than this (2026-03-01)."),
    click.option("--encoding", default="utf-8", metavar="NAME", help="Of text files, such as cp1252. [default: utf-8]"),
    click.option("--input-format", type=click.Choice(FORMATS), help="The format, if it is not recognised."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    _repeated("--agent", "agents", "A role or speaker that answers, such as Sam or '*@acme.com'."),
    _repeated("--customer", "customers", "A role or speaker that asks."),
    click.option(
        "--first-speaker",
        type=click.Choice(["customer", "agent"]),
        help="The side of whoever opens a conversation; everyone else in it is on the other.",
    ),
    _repeated("--private", "private", "A value, or COLUMN=VALUE, that marks a private note or a draft."),
    _repeated("--public", "public", "A value, or COLUMN=VALUE, that marks a message the customer saw."),
    click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read a date like 01/02/2026."),
    click.option(
        "--clean/--no-clean",
        default=None,
        help="Remove HTML, quoted threads, signatures and automatic replies. [default: in tables only]",
    ),
    click.option(
        "--skip-invalid",
        is_flag=True,
        help="Count and skip invalid conversations, and files without replies, instead of stopping.",
    ),
    *(
        click.option(column_option(meaning), metavar="HEADER", help=f"The column with {description}.")
        for meaning, description in COLUMNS.items()
    ),
]


def read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the reader's options to a command, which receives them as one keyword, `options: ReadOptions`."""

    @functools.wraps(command)
    def with_options(*args: Any, **values: Any) -> None:
        headers = {meaning: values.pop(f"{meaning}_column") for meaning in COLUMNS}
        values["columns"] = {meaning: header for meaning, header in headers.items() if header is not None}
        options = ReadOptions(
            **{field.name: values.pop(field.name) for field in fields(ReadOptions) if field.name in values}
        )
        command(*args, options=options, **values)

    for option in reversed(_OPTIONS):
        option(with_options)
    return with_options
