from pathlib import Path

import click

from redraft.conversations.options import ReadOptions
from redraft_cli.arguments import split_overrides
from redraft_cli.read_options import read_options
from redraft_cli.state_option import state_option

_INPUT = click.Path(exists=True, dir_okay=False)


@click.command()
@click.argument("model")
@click.argument("arguments", nargs=-1, required=True, metavar="DATA... [KEY=VALUE...]")
@click.option("--limit", type=click.IntRange(min=1), default=2000, show_default=True, help="The most turns to score.")
@click.option("--vectors", type=_INPUT, help="Word vectors as text. By default they are trained on the corpus.")
@click.option("--entities", type=_INPUT, help="Entities, one a line. The conversations' facts count too.")
@click.option("--activities", type=_INPUT, help="Activities, one a line.")
@click.option("--report", type=click.Path(dir_okay=False, writable=True, path_type=Path), help="Write an HTML page.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@state_option
@read_options
def evaluate(
    model: str,
    arguments: tuple[str, ...],
    limit: int,
    vectors: str | None,
    entities: str | None,
    activities: str | None,
    report: Path | None,
    as_json: bool,
    state: str | None,
    options: ReadOptions,
) -> None:
    """Score a model and each of its members against logged replies."""
    data, overrides = split_overrides(arguments)
    inputs = {Path(path).resolve() for path in (*data, vectors, entities, activities) if path}
    if report and (not report.absolute().parent.is_dir() or report.resolve() in inputs):
        raise click.BadParameter(f"{report} is an input, or its folder does not exist", param_hint="--report")

    from redraft.conversations.reading import read_conversations
    from redraft.evaluation.cases import sample_cases
    from redraft.evaluation.evaluate import Resources, evaluate_model
    from redraft.evaluation.report import report_page
    from redraft.evaluation.scoring import TermLists
    from redraft.evaluation.terms import read_terms
    from redraft_cli.loading import load_model
    from redraft_cli.scores import print_scores

    lists = TermLists(*(read_terms(path, options.encoding) if path else set() for path in (entities, activities)))
    sample = sample_cases(read_conversations(data, options), limit)
    result = evaluate_model(load_model(model, overrides, state), sample, Resources(lists, vectors, options.encoding))
    if as_json:
        click.echo(result.model_dump_json())
    else:
        print_scores(result)
    for warning in result.warnings:
        click.echo(f"Warning: {warning}", err=True)
    if report:
        try:
            report.write_text(report_page(result, Path(model).name), encoding="utf-8")
        except OSError as error:
            raise click.FileError(str(report), error.strerror) from None
