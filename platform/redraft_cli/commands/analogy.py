import click


@click.command()
@click.argument("model")
@click.argument("sentence")
@click.option("--before", required=True, metavar="TEXT", help="A sentence that shows the edit.")
@click.option("--after", required=True, metavar="TEXT", help="The same, edited.")
def analogy(model: str, sentence: str, before: str, after: str) -> None:
    """Apply one pair's edit to another sentence, with a model's neural editor."""
    from redraft_cli.loading import load_sentence_editor

    click.echo(load_sentence_editor(model).apply_edit(before, after, sentence))
