"""A search as a table, as JSON, and as one HTML page."""

import json
import shlex
from typing import Any, NamedTuple

from redraft.pages.charts import Chart, Point, lay_out
from redraft.pages.rendering import render
from redraft.tuning.journal import Journal, Trial
from redraft.tuning.space import Space
from redraft.tuning.space_file import Range
from redraft.tuning.study import Score


class _Band(NamedTuple):
    lower: str
    upper: str
    first_looks: Chart
    finished: Chart


def table_of(journal: Journal, space: Space) -> list[list[str]]:
    """The headings, and then the trials from best to worst."""
    endings = [key.rpartition(".")[2] for key in space.dimensions]
    keys = endings if len(set(endings)) == len(endings) else space.dimensions
    rows = [["trial", *keys, "first look", "F1", "ms", "outcome"]]
    for trial in journal.ranked():
        latest = trial.final or trial.first_look
        scores = [f"{score.f1:.2f}" if score else "" for score in (trial.first_look, trial.final)]
        values = [str(trial.point[key]) for key in space.dimensions]
        label = f"{trial.number}, as configured" if trial.point == journal.default else str(trial.number)
        rows.append([label, *values, *scores, f"{latest.latency_ms:.1f}" if latest else "", trial.outcome])
    return rows


def best_overrides(journal: Journal, space: Space) -> str:
    return shlex.join(space.overrides_at(journal.best().point))


def report_json(journal: Journal, space: Space) -> str:
    def row(trial: Trial) -> dict[str, Any]:
        scores = {"first_look": trial.first_look, "final": trial.final}
        figures = {name: score and score._asdict() for name, score in scores.items()}
        return {"trial": trial.number, "settings": trial.point, **figures, "error": trial.error}

    best = space.overrides_at(journal.best().point)
    return json.dumps({"best": best, "trials": list(map(row, journal.ranked()))}, indent=2, ensure_ascii=False)


def report_page(journal: Journal, space: Space, title: str, turns: int) -> str:
    """Most charts have the first looks, which every trial has."""
    seen = [(trial.point, trial.first_look) for trial in journal.trials if trial.first_look]
    finished = [(trial.point, trial.final) for trial in journal.trials if trial.final]
    numeric = [key for key in space.dimensions if all(type(point[key]) in (int, float) for point, _ in seen)]
    bands = [
        _Band(lower, upper, _tiles(seen, lower, upper), _tiles(finished, lower, upper))
        for upper, dimension in space.dimensions.items()
        if isinstance(dimension, Range) and (lower := dimension.above) in numeric
    ]
    by_key = {
        key: [lay_out([Point(point[key], score[measure]) for point, score in seen]) for measure in (0, 1)]
        for key in numeric
    }
    table, best = table_of(journal, space), best_overrides(journal, space)
    return render("tuning/report.html", title=title, turns=turns, best=best, table=table, bands=bands, by_key=by_key)


def _tiles(scored: list[tuple[dict[str, Any], Score]], lower: str, upper: str) -> Chart:
    cells = {(point[lower], point[upper]): score.f1 for point, score in sorted(scored, key=lambda one: one[1].f1)}
    low, high = min(cells.values(), default=0), max(cells.values(), default=0)
    return lay_out([Point(*cell, f"{f1:.1f}", heat=(f1 - low) / (high - low or 1)) for cell, f1 in cells.items()])
