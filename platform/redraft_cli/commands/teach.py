import click

from redraft_cli.state_option import state_option


@click.command()
@click.argument("model")
@click.option("--when", metavar="TEXT", help="What the customer asks.")
@click.option("--say", metavar="TEXT", help="The reply, which is given word for word.")
@click.option("--tag", "tags", multiple=True, help="Also for prompts with this tag. Repeatable.")
@click.option("--list", "listing", is_flag=True, help="Print what was taught, as JSON Lines.")
@state_option
def teach(
    model: str, when: str | None, say: str | None, tags: tuple[str, ...], listing: bool, state: str | None
) -> None:
    """Teach the reply to a question, without a rebuild."""
    if listing == (when is not None) or (when is None) != (say is None):
        raise click.UsageError("give --when and --say, or --list")

    from redraft.state import teaching
    from redraft.state.changes import PRIVATE_LESSON_FIELDS
    from redraft.state.journal import Journal
    from redraft.state.location import resolve_state
    from redraft.storage.files import ModelFiles

    journal = Journal(resolve_state(model, ModelFiles(model).manifest.state, state).uri)
    if when is None or say is None:
        for taught in teaching.taught_replies(journal):
            click.echo(taught.model_dump_json(exclude={"format_version", *PRIVATE_LESSON_FIELDS}))
    else:
        click.echo(f"Taught, as {teaching.teach(journal, when, say, tags).id}, in {journal.place}.")
