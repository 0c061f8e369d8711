"""The `redraft` command."""

import importlib
from typing import Any

import click

from redraft.errors import RedraftError

COMMANDS = (
    "inspect convert build tune facts reply chat evaluate vary analogy serve teach forget erase add purge prune".split()
)


class Commands(click.Group):
    """Finds each command in its own module, and shows expected failures without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"redraft_cli.commands.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RedraftError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="redraft")
def main() -> None:
    """Learn from a team's conversation logs and draft the next reply."""
