import click

from redraft_cli.state_option import state_option


@click.command()
@click.argument("model")
@click.option("--text", help="A reply, four or more words of one, or a value or a name.")
@click.option("--id", help="A suggestion's source.id.")
@click.option("--conversation", metavar="ID", help="Every reply in it.")
@click.option("--customer", metavar="ID", help="Every reply to them.")
@click.option("--allow-missing", is_flag=True, help="Ban it even if nothing that is stored matches.")
@state_option
def forget(model: str, state: str | None, **what: str | bool | None) -> None:
    """Never give a reply again, whatever is rebuilt or imported."""
    from redraft.state import forgetting
    from redraft.state.requests import Forget
    from redraft.storage.model import ModelDirectory

    request, directory = Forget.of(**what), ModelDirectory(model, state=state)
    forgot = forgetting.forget(directory, request)
    outcome = "That was already forgotten" if forgot.repeated else f"Forgot {forgot.summary()}"
    click.echo(f"{outcome}, in {directory.journal.place}.")
