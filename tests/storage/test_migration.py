"""format_1.tar.xz is that format's model of the bundled sample, and format_1_answers.jsonl has its answers."""

import tarfile
from pathlib import Path

import pytest

import redraft
from redraft.conversations.schema import parse_conversation
from redraft.knowledge.replacing import replace_facts
from redraft.knowledge.table import FactsFile
from support.logs import PROMPTS, read_lines, write_lines

HERE = Path(__file__).parent


@pytest.fixture(params=["as it was", "with a knowledge base added"])
def old(request, tmp_path):
    with tarfile.open(HERE / "format_1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    folder = next(tmp_path.rglob("manifest.json")).parent
    if request.param != "as it was":
        replace_facts(folder, FactsFile(write_lines(tmp_path.parent / "a.jsonl", [{"a": "zzz"}]), public=True), folder)
    return redraft.load(folder)


def test_a_format_1_model_answers_and_edits_as_it_did(old):
    for prompt, then in zip(read_lines(PROMPTS), read_lines(HERE / "format_1_answers.jsonl"), strict=True):
        now = old.reply(prompt).suggestions[:3]
        expected = [] if prompt["id"] == "off-topic" else then["suggestions"]  # where none was relevant
        assert [[one.text, pytest.approx(one.confidence, abs=0.01), one.source.id] for one in now] == expected
        ((drafts,),) = old.draft(old.retriever([parse_conversation(prompt)]))
        assert [[one.template.shown, pytest.approx(one.log_probability, abs=0.02)] for one in drafts] == then["edits"]
