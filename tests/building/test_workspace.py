"""A build that does not finish leaves no customer text and no pickle in its workspace."""

import pickle
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from redraft.building.codecs import make_codec
from redraft.building.spill import SpillStore
from redraft.building.workspace import Workspace, open_workspace
from redraft.errors import StorageError
from redraft.storage.places import Place
from support.logs import SAMPLE, TINY_EDITOR, read_lines, write_lines
from support.workspaces import assert_no_private_text_or_pickle, make_private_conversations

# A running build only adds files to its workspace, so the last step has every file that an earlier kill could leave.
KILLED_BUILD = """
import signal, sys, redraft, redraft.building.build
redraft.building.build.write_files = lambda *_: signal.raise_signal(signal.SIGKILL)
redraft.build(sys.argv[1], sys.argv[2], sys.argv[3:])
"""


@pytest.mark.parametrize("is_sharded", [False, True])
def test_sigkill_leaves_no_private_text_or_pickle(tmp_path, is_sharded):
    logs = write_lines(tmp_path / "logs.jsonl", [*read_lines(SAMPLE)[::5], *make_private_conversations()])
    overrides = ["generator=none", "corpus.max_replies=150"] if is_sharded else [*TINY_EDITOR, "train.max_epochs=1"]
    command = [sys.executable, "-c", KILLED_BUILD, logs, tmp_path / "model", "matcher.epochs=1", *overrides]
    assert subprocess.run(command, timeout=240).returncode == -signal.SIGKILL

    file_names = " ".join(assert_no_private_text_or_pickle(tmp_path / "model.work"))
    for stage_name in ("the-matcher", "lists-1", "the-ranker", "spill/" if is_sharded else "snapshot-editor"):
        assert f"stages/{stage_name}" in file_names
    with open_workspace(tmp_path / "model", None) as workspace:
        assert not workspace.spill.directory.names()


@pytest.mark.parametrize("error_type", [KeyboardInterrupt, MemoryError])
def test_failure_removes_spill_and_keeps_stages(tmp_path, error_type):
    with pytest.raises(error_type), open_workspace(tmp_path / "model", None) as workspace:
        workspace.spill.write_blocks([b"private"])
        workspace.load_or_compute("count", "key", lambda: 3, make_codec(int))
        raise error_type
    assert workspace.stages.names() == [".gitignore", "count-key.safetensors"]


@pytest.mark.parametrize("storage_name", [None, "storage"])
def test_next_build_removes_pickles_of_earlier_versions(tmp_path, storage_name):
    stages = Place.at(tmp_path / "model.work" / "stages")
    for name in ("reading-0a", "pairs-0a.1f.part", "slotted-0a/shard-0/conversations", "tune-0a/state.json"):
        (stages / name).write_bytes(pickle.dumps("private"))
    with open_workspace(tmp_path / "model", storage_name and tmp_path / storage_name):
        assert set(stages.names()) <= {".gitignore"}


def test_spill_is_readable_only_with_its_key(tmp_path):
    first, second = SpillStore(Place.at(tmp_path)).write_blocks([b"first", b"second"])
    assert (second.read_bytes(), first.read_bytes()) == (b"second", b"first")
    assert first.key not in first.path.read_bytes()
    with pytest.raises(StorageError, match="cannot decrypt"):
        replace(first, key=SpillStore(Place.at(tmp_path)).key).read_bytes()


def test_stage_is_loaded_unless_corrupt(tmp_path):
    def run_stage(fill_value):
        codec = make_codec(tuple[np.ndarray, bytes, set[str]])
        result = np.full((2, 3), fill_value, np.float32).T, b"\xff", {"word"}
        return Workspace(Place.at(tmp_path)).load_or_compute("stage", "key", lambda: result, codec)

    run_stage(1)
    array, *other_values = run_stage(2)
    assert (array.dtype, array.tolist(), other_values) == (np.float32, [[1, 1]] * 3, [b"\xff", {"word"}])
    (path,) = tmp_path.rglob("stage-key*")
    for fill_value, data in enumerate([path.read_bytes()[:-1], b"", pickle.dumps(1)], 3):
        path.write_bytes(data)
        assert run_stage(fill_value)[0][0, 0] == fill_value
