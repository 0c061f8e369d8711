import click

from redraft_cli.state_option import state_option


@click.command()
@click.argument("model")
@click.argument("overrides", nargs=-1, metavar="[KEY=VALUE...]")
@click.option("--customer", required=True, metavar="ID")
@click.option("--allow-missing", is_flag=True, help="Ban the customer even if nothing of theirs is stored.")
@click.option("--json", "as_json", is_flag=True, help="Print the receipt as JSON.")
@state_option
def erase(
    model: str, overrides: tuple[str, ...], customer: str, allow_missing: bool, as_json: bool, state: str | None
) -> None:
    """Remove a customer from a model, its state and its index, and print a receipt.

    KEY=VALUE names an index that the model was not built with, as in index=opensearch index.url=URL.
    """
    from redraft.state.erasing import erase_customer
    from redraft.storage.model import ModelDirectory

    receipt = erase_customer(ModelDirectory(model, overrides, state), customer, allow_missing=allow_missing)
    click.echo(receipt.model_dump_json() if as_json else "\n".join(receipt.format_lines()))
