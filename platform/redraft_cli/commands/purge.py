import click

from redraft_cli.state_option import state_option


@click.command()
@click.argument("model")
@click.option("--out", metavar="MODEL", help="The folder to write. [default: MODEL itself]")
@state_option
def purge(model: str, out: str | None, state: str | None) -> None:
    """Write a model without the replies that were forgotten."""
    from redraft.state import purging
    from redraft.storage.model import ModelDirectory
    from redraft.storage.places import Place

    directory, out = ModelDirectory(model, state=state), out or model
    removed = purging.purge(directory, out)
    click.echo(f"Wrote {Place.at(out)}, without {removed.logged:,} logged and {removed.faq:,} FAQ replies.")
