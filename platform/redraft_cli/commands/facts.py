import click

from redraft_cli.facts_options import facts_options
from redraft_cli.state_option import state_option


@click.command()
@click.argument("model")
@click.argument("file")
@click.option("--out", required=True, metavar="MODEL", help="The folder to write, which may be MODEL itself.")
@facts_options
@click.option("--encoding", default="utf-8", show_default=True)
@state_option
def facts(
    model: str, file: str, out: str, facts_public: bool, facts_owner: str | None, encoding: str, state: str | None
) -> None:
    """Replace a model's knowledge base with the records in FILE, without training."""
    from redraft.knowledge.replacing import replace_facts
    from redraft.knowledge.table import FactsFile

    count = replace_facts(model, FactsFile(file, facts_public, facts_owner, encoding), out, state)
    click.echo(f"Wrote {out}, with {count:,} records.")
