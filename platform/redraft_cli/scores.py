"""Tables of scores, for a terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Column, Table

from redraft.evaluation.evaluate import Evaluation
from redraft.evaluation.scoring import Scores
from redraft.evaluation.tables import metric_groups, notes


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """The first row has the headings."""
    (title, *headings), *body = rows
    table = Table(title, *(Column(heading, justify="right", overflow="fold") for heading in headings), box=None)
    for row in body:
        table.add_row(*row)
    _console().print(table, "")


def print_scores(result: Evaluation) -> None:
    for title, names in metric_groups(result):
        body = ([system, *(_figure(scores, name) for name in names)] for system, scores in result.rows.items())
        print_table([[title, *names], *body])
    _console().print("± is half the width of a 95% bootstrap interval.", *notes(result), sep="\n")


def _console() -> Console:
    console = Console(highlight=False, markup=False)
    if not console.is_terminal:
        console.width = 200
    return console


def _figure(scores: Scores, name: str) -> str:
    if (figure := getattr(scores, name)) is None:
        return ""
    interval = scores.intervals.get(name)
    return f"{figure:.1f} ±{(interval[1] - interval[0]) / 2:.1f}" if interval else f"{figure:.1f}"
