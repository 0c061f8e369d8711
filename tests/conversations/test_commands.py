import json

import pytest
from click.testing import CliRunner

from redraft.conversations.reading import read_conversations
from redraft_cli.app import main

LOGS = """\
ticket,author,text,private
1,Ana,Where is order 55213?,
1,Sam,She is in a hurry.,yes
1,Sam,Order 55213 is on its way.,no
"""


@pytest.fixture
def logs(tmp_path):
    path = tmp_path / "logs.csv"
    path.write_text(LOGS)
    return path


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_inspect_shows_its_choices_and_a_slotted_pair(logs):
    shown = run("inspect", logs, "--agent", "sam").stdout
    for expected in ("one message a row", "conversation: ticket", "private note: 1 (line 3)", "Order {"):
        assert expected in shown


def test_inspect_as_json(logs):
    shown = json.loads(run("inspect", logs, "--agent", "sam", "--json", "--pairs", 0).stdout)
    assert (shown["conversations"], shown["replies"], shown["skipped"]) == (1, 1, {"private note": 1})


def test_convert_writes_what_reads_back_the_same(logs, tmp_path):
    out = tmp_path / "logs.jsonl.gz"
    assert run("convert", logs, "--agent", "sam", "--out", out).exit_code == 0
    [found] = read_conversations([out])
    assert [message.name for message in found.messages] == ["Ana", "Sam"]
    assert run("convert", logs, "--agent", "sam").stdout_bytes == found.to_json() + b"\n"


@pytest.mark.parametrize("content", [LOGS, "", "question,answer\nHi,Hello\nToo,many,cells\n"])
def test_a_failed_convert_leaves_the_existing_file(logs, tmp_path, content):
    logs.write_text(content)
    out = tmp_path / "out.jsonl"
    out.write_text("precious")
    result = run("convert", logs, "--out", out)
    assert (result.exit_code, result.stderr[:6], out.read_text()) == (1, "Error:", "precious")
    assert sorted(tmp_path.iterdir()) == [logs, out]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "it is empty"),
        ("a.csv", "question,answer\n", "it is empty"),
        ("a.csv", "question,answer,is_draft\nHi,Hello,true\n", "draft or unpublished: 1 (first at line 2)"),
        ("a.csv", "chat,role,text,private\n1,user,Hi,no\n1,agent,Hello,yes\n", "Left out by 'private'"),
        ("a.csv", "chat,role,text\n1,user,Hi\n", "one side"),
        ("a.csv", "chat,role,text\n1,agent,Hello\n1,user,Hi\n", "no agent's message follows"),
        ("a.jsonl", '{"messages": [{"role": "assistant", "content": "Hi"}]}', "no message from a customer"),
    ],
)
def test_file_without_replies_fails_convert_but_not_inspect(logs, tmp_path, name, content, cause):
    path = tmp_path / name
    path.write_text(content)
    result = run("convert", logs, path, "--agent", "sam", "--out", tmp_path / "out.jsonl")
    assert result.exit_code == 1
    assert f"{path}: the file has no replies" in result.stderr
    assert cause in result.stderr
    assert not (tmp_path / "out.jsonl").exists()
    result = run("inspect", path, logs, "--agent", "sam", "--pairs", 0)
    assert result.exit_code == 0
    assert cause in result.stdout
    assert "In all:" in result.stdout


def test_skip_invalid_counts_a_file_without_replies(logs, tmp_path):
    path = tmp_path / "unanswered.csv"
    path.write_text("chat,role,text\n1,user,Hi\n")
    assert "Skipped 1: file without replies" in run("convert", logs, path, "--agent", "sam", "--skip-invalid").stderr
    assert "has no replies" in run("convert", path, "--skip-invalid").stderr


def test_file_emptied_by_since_is_not_an_error(tmp_path):
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    old.write_text("question,answer,date\nHi,Hello,2020-01-01\n")
    new.write_text("question,answer,date\nHi,Hello,2026-01-01\n")
    assert run("convert", old, new, "--since", "2025-01-01").exit_code == 0
    assert "older than --since" in run("convert", old, "--since", "2025-01-01").stderr


def test_convert_does_not_overwrite_its_input(logs):
    assert "also an input" in run("convert", logs, "--agent", "sam", "--out", logs).stderr
    assert logs.read_text() == LOGS
