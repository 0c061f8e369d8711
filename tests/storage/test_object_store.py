"""Logs and models on an S3 server."""

import pytest

import redraft
from redraft.conversations.reading import read_conversations
from redraft.errors import DataError, ModelError, StorageError
from redraft.storage.places import Place
from support.logs import SAMPLE, talk


@pytest.fixture
def build(object_store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def answering(text, out):
        Place.at("s3://bucket/faq.csv").write_bytes(f"question,answer\nWhen are you open?,{text}\n".encode())
        redraft.build([], out, faq=["s3://bucket/faq.csv"])

    return answering


def answer(model):
    return redraft.load(model).reply(talk("When are you open?")).reply


def test_a_model_is_replaced_whole_or_not_at_all(build, monkeypatch):
    out, write = "s3://bucket/replaced", Place.write_bytes
    build("Mondays.", out)

    def interrupted(place, data, **options):
        if place.name == "manifest.json":
            raise KeyboardInterrupt
        write(place, data, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Place, "write_bytes", interrupted)
        build("Tuesdays.", out)
    assert answer(out) == "Mondays."
    build("Fridays.", out)
    assert answer(out) == "Fridays."
    assert len({name.partition("/")[0] for name in Place.at(out).names()}) == 2


def test_a_copy_of_a_stored_model_opens_and_can_be_built_over(build, tmp_path):
    build("Mondays.", "s3://bucket/copied")
    for name in (stored := Place.at("s3://bucket/copied")).names():
        (Place.at(tmp_path / "copy") / name).write_bytes((stored / name).read_bytes())
    assert answer(tmp_path / "copy") == "Mondays."
    build("Fridays.", tmp_path / "copy")
    assert answer(tmp_path / "copy") == "Fridays."


def test_other_files_are_not_replaced_and_a_missing_bucket_is_named(build):
    Place.at("s3://bucket/mine/notes/a.txt").write_bytes(b"mine")
    with pytest.raises(ModelError, match=r"holds notes/a\.txt"):
        build("Mondays.", "s3://bucket/mine")
    with pytest.raises(DataError, match="s3://bucket/nothing: no such file"):
        list(read_conversations(["s3://bucket/nothing"]))


def test_a_refusal_is_named_without_the_secret(build, object_store):
    with pytest.raises(StorageError, match="s3://bucket/model") as refusal:
        build("Mondays.", f"s3://someone:hunter2@bucket/model?endpoint_override={object_store['AWS_ENDPOINT_URL']}")
    assert "hunter2" not in str(refusal.value)


def test_a_folder_reads_as_on_a_disk(object_store):
    for name in ("2026/shop.jsonl", ".hidden/shop.jsonl", "README.txt"):
        Place.at(f"s3://bucket/exports/{name}").write_bytes(SAMPLE.read_bytes())
    assert list(read_conversations(["s3://bucket/exports/"])) == list(read_conversations([SAMPLE]))
