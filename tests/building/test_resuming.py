"""A killed build goes on where it was, unless what it was given has changed."""

import os
import subprocess
import time

import pytest

import redraft
from redraft.building import build
from redraft.building.compute import Compute
from redraft.errors import DataError
from support.logs import REDRAFT, SAMPLE, TINY_EDITOR, read_lines, write_lines

OVERRIDES = [*TINY_EDITOR, "train.max_epochs=12", "train.ray=false", "matcher.epochs=1"]


@pytest.fixture
def logs(tmp_path):
    return write_lines(tmp_path / "logs.jsonl", read_lines(SAMPLE)[::6])


def stages(folder):
    return {path.name: path.stat().st_mtime_ns for path in (folder / "model.work" / "stages").glob("*-*")}


def interrupted(logs, monkeypatch, *overrides):
    """Builds up to the writing of the model, and gives the stages that it had to make."""

    def interrupt(*_):
        raise KeyboardInterrupt

    before = stages(logs.parent)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(build, "write_files", interrupt)
        redraft.build(logs, logs.with_name("model"), [*OVERRIDES, *overrides])
    return {name.rpartition("-")[0] for name, _ in stages(logs.parent).items() - before.items()}


def test_a_build_killed_in_training_repeats_nothing_and_gives_the_same_model(logs, tmp_path, monkeypatch):
    with subprocess.Popen([REDRAFT, "build", logs, "--out", tmp_path / "model", *OVERRIDES]) as killed:
        while len(list(tmp_path.rglob("*tfevents*"))) < 3:
            assert killed.poll() is None
            time.sleep(0.01)
        killed.kill()
    assert (tmp_path / "model.work" / "stages").stat().st_mode & 0o077 == 0
    made = interrupted(logs, monkeypatch)
    assert "editor" in made
    assert not made & {"the-matcher", "mining"}
    assert interrupted(logs, monkeypatch) == set()

    for name in ("model", "unbroken"):
        redraft.build(logs, tmp_path / name, OVERRIDES)
    resumed, unbroken = (redraft.load(tmp_path / name).directory.files.manifest for name in ("model", "unbroken"))
    assert resumed.files == unbroken.files
    assert os.listdir(tmp_path / "model.work") == ["tensorboard"]  # noqa: PTH208


def test_a_change_redoes_what_depends_on_it(logs, monkeypatch):
    everything = interrupted(logs, monkeypatch, "train.max_epochs=1")
    assert interrupted(logs, monkeypatch, "train.max_epochs=1", "rank.depth=2") == {"the-ranker"}
    made = interrupted(logs, monkeypatch, "train.max_epochs=1", "generator.editor.min_jaccard=0.2")
    assert {"editor", "lists-1", "the-ranker"} <= made
    assert not made & {"the-matcher", "mining"}

    status = logs.stat()
    logs.write_text(logs.read_text().replace("order", "ordre"))
    os.utime(logs, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert interrupted(logs, monkeypatch, "train.max_epochs=1") == everything


def test_a_build_resumes_with_less_room_than_its_finished_members_had(logs, monkeypatch):
    overrides = ["generator=[editor,seq2seq]", "train.minutes=0.01", "train.max_epochs=999"]
    with monkeypatch.context() as patch:
        patch.setattr(Compute, "lanes", lambda *_: 2)
        interrupted(logs, monkeypatch, *overrides)
    for stage in (logs.parent / "model.work" / "stages").glob("*seq2seq-*"):
        stage.unlink()
    assert interrupted(logs, monkeypatch, *overrides) == {"seq2seq", "snapshot-seq2seq"}


def test_bad_logs_leave_nothing_behind(tmp_path):
    logs = write_lines(tmp_path / "logs.jsonl", read_lines(SAMPLE)[:5])
    with pytest.raises(DataError):
        redraft.build(logs, tmp_path / "model")
    assert list(tmp_path.iterdir()) == [logs]
