"""The options that say who may be told a knowledge base's records."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])


def facts_options(command: F) -> F:
    public = click.option("--facts-public", is_flag=True, help="Anyone may be told any record.")
    owner = click.option("--facts-owner", metavar="COLUMN", help="A record is only for the `customer` in this column.")
    return public(owner(command))
