"""The commands on a two-node Ray cluster, with an S3 server."""

import gzip
import json
import re
import subprocess
import time

import pytest

import redraft
from redraft.storage.places import Place
from redraft.training.job import VALIDATIONS
from support.curves import curve
from support.logs import PROMPTS, REDRAFT, SAMPLE, TINY_EDITOR, read_lines, run, write_lines
from support.two_nodes import running_cluster
from support.workspaces import assert_no_private_text_or_pickle, make_private_conversations


@pytest.fixture(scope="module")
def cluster(object_store):
    with running_cluster() as running:
        yield running


@pytest.fixture
def logs(tmp_path):
    return write_lines(tmp_path / "logs.jsonl", read_lines(SAMPLE)[::3])


def on(cluster, storage, *arguments):
    return run(*arguments, "--address", cluster.address, "--storage", storage, env=cluster.environment)


def test_two_workers_of_which_one_is_killed_train_as_one_does(cluster, tmp_path):
    overrides = [*TINY_EDITOR, "generator.editor.dropout=0", "train.max_epochs=4", "corpus.max_replies=500"]
    redraft.build(SAMPLE, tmp_path / "alone", overrides)
    Place.at("s3://bucket/logs/all.jsonl.gz").write_bytes(gzip.compress(SAMPLE.read_bytes()))
    storage, out = Place.at("s3://bucket/work"), "s3://bucket/model"
    command = [REDRAFT, "build", "s3://bucket/logs", "--out", out, *overrides, "train.workers=2"]
    command += ["--address", cluster.address, "--storage", str(storage)]
    with subprocess.Popen(command, env=cluster.environment, stderr=subprocess.PIPE, text=True) as build:
        try:
            while sum("tfevents" in name for name in storage.names()) < 3:
                assert build.poll() is None, build.stderr.read()
                time.sleep(0.05)
            workers = cluster.training_workers()
            assert len({worker.ppid() for worker in workers}) == 2
            workers[0].kill()
            assert len(curve(str(storage), "editor")) < VALIDATIONS
            assert build.wait(240) == 0, build.stderr.read()
        finally:
            build.kill()

    alone, together = curve(tmp_path / "alone.work", "editor"), curve(str(storage), "editor")
    assert {point.step: point.value for point in together} == pytest.approx({p.step: p.value for p in alone}, abs=2e-3)
    assert len(together) <= len(alone) + 1  # it did not start again from the first step
    assert not [name for name in storage.names() if "tfevents" not in name]
    model = redraft.load(out)
    assert model.directory.pairs == redraft.load(tmp_path / "alone").directory.pairs
    assert "January 14th" in model.reply(read_lines(PROMPTS)[0]).suggestions[0].text


def test_generators_train_side_by_side(cluster, logs, tmp_path):
    overrides = ["generator=[seq2seq,editor]", "train.minutes=0.4", "train.max_epochs=9999", "train.patience=99"]
    result = on(cluster, tmp_path / "work", "build", logs, "--out", tmp_path / "model", *overrides)
    assert result.returncode == 0, result.stderr
    first, second = ([point.wall_time for point in curve(tmp_path / "work", name)] for name in ("seq2seq", "editor"))
    assert max(first[0], second[0]) < min(first[-1], second[-1])


@pytest.mark.parametrize(("setting", "unit"), [("train.device=cuda", "GPU"), ("train.workers=3", "CPU")])
def test_more_than_the_cluster_can_give_is_refused(cluster, logs, tmp_path, setting, unit):
    result = on(cluster, tmp_path / "work", "build", logs, "--out", tmp_path / "model", setting)
    assert result.returncode == 1
    assert f"needs a {unit} for each worker, and the cluster can give" in result.stderr


def test_a_search_on_two_cpus_outlives_a_failed_trial_and_builds_the_best(cluster, logs, tmp_path):
    space = tmp_path / "space.yaml"
    space.write_text("search:\n  generator.editor.min_jaccard: [0.3, 0.1, 0.9]\n")  # the last is above the band's top
    arguments = ["tune", space, logs, "--out", tmp_path / "model", "--trials", 5, *TINY_EDITOR, "train.max_epochs=4"]
    result = on(cluster, "s3://bucket/search", *arguments)
    assert result.returncode == 0, result.stderr
    report = json.loads((tmp_path / "model.tune.json").read_text())
    best, *_, worst = report["trials"]
    assert len(report["trials"]) == 5
    assert "must be below max_jaccard" in worst["error"]
    assert best["final"]["f1"] == max(trial["final"]["f1"] for trial in report["trials"] if trial["final"])
    built = redraft.load(tmp_path / "model").directory
    assert built.config.generator["editor"].min_jaccard == best["settings"]["generator.editor.min_jaccard"]
    assert 100 * json.loads(built.files["report.json"])["validation"]["f1"] == best["final"]["f1"]
    assert not re.search("Trained the", result.stderr)  # the best trial's editor is the model's
    assert "<svg" in (tmp_path / "model.tune.html").read_text()


def test_killed_sharded_search_leaves_no_private_text_or_pickle(cluster, tmp_path):
    logs = write_lines(tmp_path / "logs.jsonl", [*read_lines(SAMPLE)[::5], *make_private_conversations()])
    command = [REDRAFT, "tune", "ranker", logs, "--out", tmp_path / "model", "--trials", "999", "matcher.epochs=1"]
    command += [*TINY_EDITOR, "train.max_epochs=1", "corpus.max_replies=150"]
    command += ["--address", cluster.address, "--storage", tmp_path / "work"]
    with subprocess.Popen(command, env=cluster.environment, stderr=subprocess.PIPE, text=True) as search:
        try:
            first_trial_line = next((line for line in search.stderr if line.startswith("Trial ")), "")
        finally:
            search.kill()
    assert "F1" in first_trial_line
    file_names = " ".join(assert_no_private_text_or_pickle(tmp_path / "work"))
    for stage_name in ("spill/", "snapshot-editor", "trials", "scoring"):
        assert f"stages/{stage_name}" in file_names


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--storage", "work"], "cannot join the Ray cluster at 127.0.0.1:9"), ([], "--address needs --storage")],
)
def test_a_cluster_that_cannot_be_used_is_named(logs, tmp_path, options, cause):
    result = run("build", logs, "--out", "model", "--address", "127.0.0.1:9", *options, cwd=tmp_path)
    assert (result.returncode, cause in result.stderr) == (1, True)
