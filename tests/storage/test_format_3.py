"""format_3.tar.xz is a format 3 model of every sixth conversation of the bundled sample, with its format 1 state.

That has a lesson, the sample's conversations [1:60:6] as added logs, and bans on the customer u425 and on the text
"Have a lovely day".
"""

import json
import tarfile
from pathlib import Path

import pytest

import redraft
from redraft.building.inputs import Inputs
from redraft.retrieval.origins import customer_digest
from redraft.retrieval.pairs import read_pairs
from redraft.state.bans import Bans
from redraft.state.changes import STATE_VERSION
from redraft.storage.files import FORMAT_VERSION
from support.logs import SAMPLE, parsed, read_lines, talk, write_lines
from support.state import invoke_cli, list_suggestions, read_files

RARE = "safe place and email you a photo"  # part of a sentence that one customer of that model got


@pytest.fixture(autouse=True)
def extract_deployment(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("format_3.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("is_purged", [False, True])
def test_lesson_added_logs_and_bans_hold(is_purged):
    if is_purged:
        assert invoke_cli("purge", "model").exit_code == 0
    model = redraft.load("model", ["answer.suggestions=99"])
    assert model.reply(talk("Do you sell kites?")).reply == "Only in spring."
    assert "lovely day" not in str(list_suggestions(model, "nope, that is all, thanks"))
    assert Bans.read(model.directory.journal).covers_conversation(parsed("Hello", customer="u425"))
    assert model.add(read_lines(SAMPLE)[:2]).added == 0  # u425's, and one that was added
    assert model.forget(customer="u425").repeated
    assert model.forget(customer="u959").logged > 0  # in the model
    assert model.forget(customer="u721").logged > 0  # in the added logs


def test_storage_rule_is_applied_on_load_and_written_by_purge():
    def list_stored_templates():
        return {pair.template for pair in read_pairs(Path("model/pairs.parquet").read_bytes())}

    before, loaded = list_stored_templates(), {pair.template for pair in redraft.load("model").directory.pairs}
    assert RARE in str(before)
    assert RARE not in str(loaded)
    assert "Any time. Take care!" in loaded
    assert RARE not in redraft.load("model", ["answer.suggestions=99"]).reply(talk(RARE)).model_dump_json()
    invoke_cli("purge", "model")
    assert list_stored_templates() <= loaded


def test_purge_encrypts_the_origins():
    def count_readable_origins():
        in_model = redraft.load("model").directory.origins.rows_with("customer", customer_digest("u959"))
        return len(in_model), str(read_files("model.state")).count(customer_digest("u721"))

    assert all(count_readable_origins())
    invoke_cli("purge", "model")
    assert count_readable_origins() == (0, 0)
    paths = Path("model/manifest.json"), *Path("model.state").glob("*.added.json")
    assert [json.loads(path.read_text())["format_version"] for path in paths] == [FORMAT_VERSION, STATE_VERSION]


@pytest.mark.parametrize(("rows", "expected_name"), [(slice(6, 60, 6), "model"), (slice(2, 60, 6), "next")])
def test_build_adopts_the_state_of_a_model_with_the_same_conversations(tmp_path, rows, expected_name):
    logs = write_lines(tmp_path / "logs.jsonl", read_lines(SAMPLE)[rows])
    assert Inputs.read([logs], out="next").state.uri == str(tmp_path / f"{expected_name}.state")
