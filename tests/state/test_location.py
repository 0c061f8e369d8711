"""Which state a model uses, and how a build finds its deployment's."""

import shutil
from pathlib import Path

import pytest

import redraft
from redraft.building.inputs import Inputs
from redraft.errors import StorageError
from redraft.state.location import check_state_exists, create_state
from redraft.storage.files import ModelFiles
from redraft.storage.model import ModelDirectory
from redraft.storage.places import Place
from support.logs import SAMPLE, read_lines, talk, write_lines
from support.state import BUILD_OVERRIDES, FAQ_ENTRIES, PRIVATE_CONVERSATION, invoke_cli

KITES = ("Do you sell kites?", "Only in spring.")


def build_faq_model(out, entries=FAQ_ENTRIES, **options):
    return redraft.build([], out, faq=[write_lines(Path("entries.jsonl"), entries)], **options)


def knows_lesson(model_path):
    return redraft.load(model_path).reply(talk(KITES[0])).reply == KITES[1]


def choose_state_for(conversations):
    return Path(Inputs.read([write_lines(Path("next.jsonl"), conversations)], out="next").state.uri).name


def test_forgotten_customer_stays_out_of_a_build_in_another_directory(deployed_model, deployment):
    deployed_model.forget(customer="uma")
    report = redraft.build(
        "logs.jsonl", "models/2027/second", BUILD_OVERRIDES, facts="facts.jsonl", facts_owner="owner"
    )
    assert f"It uses the state at {deployment / 'model.state'}." in report.lines()
    assert Path("models/2027/second.state").resolve() == deployment / "model.state"
    second = ModelDirectory("models/2027/second")
    assert "surgery" not in str(second.pairs)
    assert second.facts().table["record"].to_pylist() == ['{"owner": "vic", "parcel": "garden hose"}']


def test_state_is_recognised_by_shared_conversations_or_by_an_erasure(deployed_model):
    deployed_model.forget(customer="uma")
    shutil.rmtree("model")
    logs, other_logs = read_lines(SAMPLE)[1::3], read_lines(SAMPLE)[::3]
    assert choose_state_for([*other_logs, *logs[:3]]) == "model.state"
    assert choose_state_for([*other_logs, talk("Hello again", "Hello.", customer="Uma")]) == "model.state"
    assert choose_state_for([*other_logs, logs[0]]) == "next.state"
    same_ids = [{**other, "id": logged["id"]} for other, logged in zip(other_logs, logs, strict=True)]
    assert choose_state_for(same_ids) == "next.state"


def test_unrelated_and_copied_models_share_no_lessons(deployed_model, tmp_path):
    deployed_model.teach(*KITES)
    build_faq_model("related")
    build_faq_model("unrelated", [talk("When do you open?", "At dawn.")])
    shutil.copytree("related", tmp_path / "scratch")
    assert [knows_lesson(path) for path in ("related", "unrelated", tmp_path / "scratch")] == [True, False, False]


def test_several_related_states_with_changes_stop_the_build(deployed_model):
    deployed_model.teach(*KITES)
    redraft.load(shutil.copytree("model", "copy")).teach("Do you sell drums?", "Only in autumn.")
    with pytest.raises(StorageError, match=r"copy\.state and .*model\.state .*--state"):
        build_faq_model("next")
    assert not list(Path().glob("next*"))


def test_purge_and_facts_link_the_state(deployed_model):
    invoke_cli("purge", "model", "--out", "purged")
    invoke_cli("facts", "model", "facts.jsonl", "--facts-owner", "owner", "--out", "informed")
    deployed_model.teach(*KITES)
    assert (knows_lesson("purged"), knows_lesson("informed")) == (True, True)
    build_faq_model("other", [talk("When do you open?", "At dawn.")])
    redraft.load("other").forget(text="At dawn.")
    assert "has changes that" in invoke_cli("purge", "model", "--out", "other").output


def test_model_built_with_a_state_option_keeps_that_state(deployment, tmp_path):
    build_faq_model("named", state=tmp_path / "shared")
    redraft.load("named", state=tmp_path / "shared").teach(*KITES)
    copy = shutil.copytree("named", tmp_path / "copy")
    build_faq_model("named")
    assert (knows_lesson("named"), knows_lesson(copy)) == (True, True)
    with pytest.raises(StorageError, match="a new state would lose"):
        build_faq_model("named", state=tmp_path / "mistyped")
    (tmp_path / "shared").rename(tmp_path / "moved")
    with pytest.raises(StorageError, match=r"named\.state is a link to .*shared, which does not exist"):
        redraft.load("named")
    with pytest.raises(StorageError, match=r"built with --state .*shared, which does not exist"):
        redraft.load(copy)
    (tmp_path / "moved").rename(tmp_path / "copy.state")
    assert knows_lesson(copy)


def test_link_to_a_model_takes_its_state_and_keeps_it(deployed_model):
    deployed_model.teach(*KITES)
    build_faq_model("unrelated", [talk("When do you open?", "At dawn.")])
    for target in ("model", "unrelated"):
        Path("current").unlink(missing_ok=True)
        Path("current").symlink_to(target)
        assert knows_lesson("current")


@pytest.mark.parametrize(
    "command",
    [
        "reply model",
        "serve model",
        "purge model",
        "teach model --list",
        "add model logs.jsonl",
        "forget model --customer uma",
        "erase model --customer uma",
        "facts model facts.jsonl --facts-public --out model",
    ],
)
def test_missing_state_is_an_error(deployment, command):
    result = invoke_cli(*command.split(), "--state", "mistyped")
    assert (result.exit_code, "mistyped does not exist" in result.output) == (1, True)
    assert not Path("mistyped").exists()


def test_service_creates_a_first_state_but_not_a_lost_one(deployment):
    build_faq_model("named", state="lost")
    shutil.rmtree("lost")
    for state in ("first", "lost"):
        create_state(state, ModelFiles("named").manifest.state)
    check_state_exists("first")
    with pytest.raises(StorageError, match="lost does not exist"):
        check_state_exists("lost")


@pytest.mark.parametrize("content", ["", "abcd", "not hexadecimal", "0" * 64, None])
def test_damaged_or_missing_key_is_an_error(deployment, content):
    (key_path,) = Path("model.state").glob("*.key")
    key_path.unlink() if content is None else key_path.write_text(content)
    with pytest.raises(StorageError, match=key_path.name):
        redraft.load("model")
    with pytest.raises(StorageError, match=key_path.name):
        build_faq_model("model")
    assert invoke_cli("forget", "model", "--customer", PRIVATE_CONVERSATION["customer"]).exit_code == 1


def test_models_on_an_object_store_share_a_state(object_store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    build_faq_model("s3://bucket/team/first")
    redraft.load("s3://bucket/team/first").teach(*KITES)
    build_faq_model("s3://bucket/team/second")
    invoke_cli("purge", "s3://bucket/team/second", "--out", "local")
    build_faq_model("s3://bucket/third", state="s3://bucket/team/second.state")
    assert all(map(knows_lesson, ["s3://bucket/team/second", "local", "s3://bucket/third"]))
    Place.at("s3://bucket/team/first.state").remove()
    with pytest.raises(StorageError, match="is a link to"):
        redraft.load("s3://bucket/team/second")
