"""An evaluation as one HTML page."""

from difflib import SequenceMatcher

from redraft.evaluation.evaluate import Evaluation
from redraft.evaluation.tables import metric_groups, notes
from redraft.pages import charts
from redraft.pages.rendering import render
from redraft.text.tokens import pieces


def edits(before: str, after: str) -> list[tuple[str, str]]:
    """Runs of text, each `span` if it is kept, `del` or `ins`."""
    old, new, runs = pieces(before), pieces(after), []
    stripped = [piece.strip() for piece in old], [piece.strip() for piece in new]
    for change, i, j, k, m in SequenceMatcher(None, *stripped, autojunk=False).get_opcodes():
        runs += [("span", new[k:m])] if change == "equal" else [("del", old[i:j]), ("ins", new[k:m])]
    return [(tag, "".join(run)) for tag, run in runs if run]


def report_page(result: Evaluation, title: str) -> str:
    by_latency = [charts.Point(row.latency_ms or 0, row.f1, name) for name, row in result.rows.items()]
    by_coverage = [
        charts.Point(step.answered, step.f1, f"{step.threshold:g}" if n % 2 == 0 else "")
        for n, step in enumerate(result.coverage)
        if n + 1 == len(result.coverage) or step.answered != result.coverage[n + 1].answered
    ]
    return render(
        "evaluation/report.html",
        title=title,
        result=result,
        groups=list(metric_groups(result)),
        notes=list(notes(result)),
        by_latency=charts.lay_out(by_latency),
        by_coverage=charts.lay_out(by_coverage),
        edits=edits,
    )
