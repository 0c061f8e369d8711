import click

from redraft.errors import ConfigError
from redraft_cli.arguments import split_overrides


@click.command()
@click.argument("arguments", nargs=-1, required=True, metavar="MODEL... [KEY=VALUE...]")
@click.option("--dry-run", is_flag=True, help="Only name them.")
def prune(arguments: tuple[str, ...], dry_run: bool) -> None:
    """Delete the OpenSearch indexes of all models but these."""
    locations, overrides = split_overrides(arguments)
    if not locations:
        raise click.UsageError("name at least one model to keep")

    from redraft.conf.schema import OpenSearchConfig
    from redraft.retrieval.opensearch_server import Server
    from redraft.storage.model import ModelDirectory

    models = [ModelDirectory(location, overrides) for location in locations]
    if not isinstance(config := models[0].config.index, OpenSearchConfig):
        raise ConfigError(f"{locations[0]} uses the embedded index; add index=opensearch index.url=URL")
    server = Server(config)
    old = server.indexes_other_than({name for model in models for name in (model.index_name, model.facts_index_name)})
    for index in old:
        if not dry_run:
            server.delete(index)
        click.echo(f"{'Would delete' if dry_run else 'Deleted'} {index}.")
    if not old:
        click.echo("No index is old.")
