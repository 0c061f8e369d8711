import sys
from typing import Any

import click

from redraft_cli.state_option import state_option

TOOL_PREFIX = "/tool "


def _as_profile(context: click.Context, option: click.Parameter, entries: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in entry for entry in entries):
        raise click.BadParameter("expected KEY=VALUE")
    return dict(entry.split("=", 1) for entry in entries)


@click.command()
@click.argument("model")
@click.argument("overrides", nargs=-1, metavar="[KEY=VALUE...]")
@click.option("--speaker", metavar="NAME", help="Who answers.")
@click.option("--persona", multiple=True, metavar="SENTENCE", help="About who answers. Repeatable.")
@click.option("--partner-persona", multiple=True, metavar="SENTENCE", help="About you. Repeatable.")
@click.option("--profile", multiple=True, metavar="KEY=VALUE", callback=_as_profile, help="Of who answers. Repeatable.")
@click.option("--customer", metavar="ID", help="Whose records of the knowledge base may be told.")
@state_option
def chat(model: str, overrides: tuple[str, ...], state: str | None, **fields: Any) -> None:
    """Talk to a model in the terminal.

    "/tool JSON" adds a tool's result to your last message, "/new" starts again, and Ctrl-D ends.
    """
    from redraft.errors import DataError
    from redraft_cli.answers import describe_answer
    from redraft_cli.loading import load_model

    loaded = load_model(model, overrides, state)
    messages: list[dict[str, str]] = []
    while True:
        click.echo("you> ", nl=False, err=True)
        line = sys.stdin.readline()
        if not line or line.strip() == "/quit":
            return
        if line.strip() in ("", "/new"):
            messages = [] if line.strip() else messages
            continue
        if line.startswith(TOOL_PREFIX):
            asked = messages[:-1] if messages and messages[-1]["role"] == "assistant" else messages
            turn = [*asked, {"role": "tool", "content": line.removeprefix(TOOL_PREFIX).strip()}]
        else:
            turn = [*messages, {"role": "user", "content": line.strip()}]
        try:
            answer = loaded.reply({"messages": turn, **fields})
        except DataError as error:
            click.echo(f"Error: {error}", err=True)
            continue
        click.echo(describe_answer(answer))
        messages = [*turn, {"role": "assistant", "content": answer.reply}] if answer.reply else turn
