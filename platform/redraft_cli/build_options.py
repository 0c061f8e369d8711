"""The options of the commands that write a model from logs."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from redraft.conversations.options import ReadOptions
from redraft.errors import ConfigError
from redraft_cli.arguments import split_overrides
from redraft_cli.facts_options import facts_options
from redraft_cli.read_options import read_options
from redraft_cli.state_option import build_state_option

if TYPE_CHECKING:
    from redraft.building.inputs import Inputs
    from redraft.building.report import BuildReport

_OPTIONS: list[Callable[[Any], Any]] = [
    click.argument("arguments", nargs=-1, metavar="DATA... [KEY=VALUE...]"),
    click.option("--out", required=True, metavar="MODEL", help="A folder or a URI. A model already there is replaced."),
    click.option(
        "--faq", multiple=True, metavar="FILE", help="Questions with answers to give word for word. Repeatable."
    ),
    click.option("--facts", metavar="FILE", help="A knowledge base: records as CSV or JSON Lines."),
    facts_options,
    click.option(
        "--address", envvar="REDRAFT_RAY_ADDRESS", metavar="HOST:PORT", help="Of a Ray cluster to run on, or auto."
    ),
    click.option(
        "--storage",
        envvar="REDRAFT_STORAGE",
        metavar="URI",
        help="For checkpoints and training curves; every node must reach it. [default: MODEL.work]",
    ),
    build_state_option,
    read_options,
]


@dataclass(frozen=True)
class BuildRequest:
    arguments: tuple[str, ...]
    out: str
    faq: tuple[str, ...]
    facts: str | None
    facts_public: bool
    facts_owner: str | None
    address: str | None
    storage: str | None
    state: str | None
    options: ReadOptions

    def __post_init__(self) -> None:
        if self.address and not self.storage:
            raise ConfigError("--address needs --storage: an object store, or a folder that every node has.")

    @property
    def overrides(self) -> list[str]:
        return split_overrides(self.arguments)[1]

    def inputs(self) -> "Inputs":
        from redraft.building.inputs import Inputs
        from redraft.knowledge.table import facts_file

        facts = facts_file(self.facts, self.facts_public, self.facts_owner, self.options.encoding)
        return Inputs.read(split_overrides(self.arguments)[0], self.faq, facts, self.options, self.out, self.state)

    def announce(self, report: "BuildReport") -> None:
        from redraft.storage.places import Place

        click.echo("\n".join([f"Built {Place.at(self.out)}.", *report.lines()]))


def build_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets them as one `request`."""

    @functools.wraps(command)
    def with_request(**values: Any) -> None:
        request = BuildRequest(**{name: values.pop(name) for name in BuildRequest.__dataclass_fields__})
        command(request=request, **values)

    return functools.reduce(lambda decorated, option: option(decorated), reversed(_OPTIONS), with_request)
