import click

from redraft.conversations.options import ReadOptions
from redraft_cli.read_options import read_options
from redraft_cli.state_option import state_option


@click.command()
@click.argument("model")
@click.argument("data", nargs=-1, required=True)
@state_option
@read_options
def add(model: str, data: tuple[str, ...], state: str | None, options: ReadOptions) -> None:
    """Add the replies of new logs to the index, without training."""
    from redraft.conversations.reading import read_conversations
    from redraft.conversations.report import ReadReport
    from redraft.state import adding
    from redraft.storage.model import ModelDirectory

    directory, report = ModelDirectory(model, state=state), ReadReport()
    gained = adding.add(directory, read_conversations(data, options, report))
    for reason, count in report.skipped.items():
        click.echo(f"Skipped {count:,}: {reason}.")
    click.echo(f"Added {gained.added:,} replies to {directory.journal.place}; {gained.known:,} were there already.")
    if gained.withheld:
        click.echo(f"Withheld {gained.withheld:,}, which too few customers got. `redraft teach` keeps an answer whole.")
