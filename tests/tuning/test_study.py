"""What trials share, and how the best is chosen."""

import pickle
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import pytest

from redraft.building.build import building
from redraft.building.compute import Compute
from redraft.building.inputs import Inputs
from redraft.building.lists import ListMaker
from redraft.errors import ConfigError
from redraft.tuning.journal import Journal
from redraft.tuning.report import report_page
from redraft.tuning.space import Space
from redraft.tuning.study import EFFORTS, Score, Study
from support.logs import SAMPLE, TINY_EDITOR, read_lines, write_lines

FIRST, FULL = EFFORTS
LISTS = {"lists-1", "hopeless-lists"}


@contextmanager
def study_of(name, folder, *overrides, max_latency=None):
    space = Space.read(name, ["train.max_epochs=1", "matcher.epochs=1", *overrides])
    inputs = Inputs.read([write_lines(folder / "logs.jsonl", read_lines(SAMPLE)[::6])])
    with building(inputs, folder / "model", space.config_at({}), Compute(), None) as base:
        yield Study.prepare(space, base, max_latency)


@pytest.mark.parametrize(
    ("name", "overrides", "own"),
    [
        ("k", ["generator=[editor,multi_seq2seq]"], LISTS),
        ("decoding", TINY_EDITOR, LISTS),
        ("ranker", TINY_EDITOR, {"hopeless-lists"}),
        ("jaccard", TINY_EDITOR, {"editor", "snapshot-editor", *LISTS}),
    ],
)
def test_a_trial_makes_only_what_is_its_own(tmp_path, name, overrides, own):
    with study_of(name, tmp_path, *overrides) as study:
        stages = study.base.workspace.stages
        shared = set(stages.names())
        point = study.space.point(lambda _, dimension: dimension[-1] if isinstance(dimension, list) else dimension.high)
        score = study.score(point, FIRST)
        assert {stage.rpartition("-")[0] for stage in set(stages.names()) - shared} == {*own, "the-ranker", "scoring"}
        assert score.f1 > 5
        assert study.score(point, FIRST) == score


def test_worker_fetches_shared_results_without_reading_logs(tmp_path, monkeypatch):
    def publish_result(result):
        return partial(pickle.loads, pickle.dumps(result))

    with study_of("ranker", tmp_path, "generator=none") as study:
        workspace = study.base.workspace.copy_for_workers(publish_result)
        worker_study = pickle.loads(pickle.dumps(replace(study, base=replace(study.base, workspace=workspace))))
        (tmp_path / "logs.jsonl").unlink()
        monkeypatch.delattr(ListMaker, "trials")  # candidates must not be drafted again
        assert worker_study.score(study.space.default_point() | {"rank.depth": 2}, FULL).f1 > 5
        assert len(worker_study.base.corpus().examples) == len(study.base.corpus().examples)


def test_the_best_is_a_finished_trial_within_the_latency_limit(tmp_path):
    with study_of("jaccard", tmp_path, *TINY_EDITOR, max_latency=10) as study:
        journal, points = Journal(study), []
        for low, scores in enumerate([[(90, 50), (90, 50)], [(70, 5)], [(50, 5), (60, 5)], [(50, 5), (55, 5)]]):
            points.append(study.space.default_point() | {"generator.editor.min_jaccard": low / 10})
            trial = journal.begin(points[-1])
            for effort, score in zip(EFFORTS, scores, strict=False):
                journal.record(trial, effort, Score(*score))
            if low == 0:
                with pytest.raises(ConfigError, match=r"the fastest took 50\.0 ms"):
                    journal.best()
        journal.fail(journal.begin(points[0]), "<script>")
        assert [trial.number for trial in journal.ranked()] == [3, 4, 2, 1, 5]
        assert Journal(study).earlier == [*points, points[0]]
        page = report_page(journal, study.space, "model", 10)
        assert (page.count("<rect"), "<script>" in page) == (3 + 4, False)
