import click


@click.command()
@click.argument("model")
@click.argument("sentence")
@click.option("--count", type=click.IntRange(1, 100), default=5, show_default=True)
@click.option("--seed", type=click.IntRange(0, 2**32), default=0, show_default=True)
def vary(model: str, sentence: str, count: int, seed: int) -> None:
    """Sample variations of a sentence, with a model's neural editor."""
    from redraft_cli.loading import load_sentence_editor

    variations = load_sentence_editor(model).variations(sentence, count, seed)
    click.echo("\n".join(variations) or "No draw changed the sentence; try another --seed.", err=not variations)
