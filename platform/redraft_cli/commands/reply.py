from io import BufferedIOBase
from typing import cast

import click

from redraft_cli.arguments import split_overrides
from redraft_cli.state_option import state_option


@click.command()
@click.argument("model")
@click.argument("arguments", nargs=-1, metavar="[PROMPTS] [KEY=VALUE...]")
@state_option
def reply(model: str, arguments: tuple[str, ...], state: str | None) -> None:
    """Answer JSON Lines of conversations, from PROMPTS or standard input."""
    paths, overrides = split_overrides(arguments)
    if len(paths) > 1:
        raise click.UsageError(f"give one file of prompts, not {len(paths)}")

    from redraft.conversations.prompts import read_prompts
    from redraft_cli.loading import load_model

    with click.File("rb").convert(paths[0] if paths else "-", None, click.get_current_context()) as stream:
        loaded = load_model(model, overrides, state)
        from redraft_cli.workers import answer_lines

        batches = read_prompts(cast(BufferedIOBase, stream), paths[0] if paths else "standard input")
        for lines in answer_lines(loaded, batches):
            click.echo(lines, nl=False)
