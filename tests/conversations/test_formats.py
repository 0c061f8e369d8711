"""Every format but tables. All samples are model-written."""

import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from redraft.conversations.formats import json_text
from redraft.conversations.reading import read_conversations
from redraft.errors import DataError

EXPECTED = [["u: Is it open?", "a: No"], ["u: Code?", "a: 007"]]
PAIRS = [("Is it open?", "No"), ("Code?", "007")]
NATIVE = [{"messages": [{"role": "user", "content": q}, {"role": "assistant", "content": a}]} for q, a in PAIRS]
SHAREGPT = [{"conversations": [{"from": "human", "value": q}, {"from": "gpt", "value": a}]} for q, a in PAIRS]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


SAMPLES = {
    "native.jsonl": lines(NATIVE),
    "lines-called.json": lines(NATIVE),
    "native.jsonl.gz": gzip.compress(lines(NATIVE).encode(), mtime=0),
    "windows.jsonl": "\ufeff" + lines(NATIVE).replace("\n", "\r\n\r\n"),
    "array.json": json.dumps(NATIVE),
    "indented.jsonl": "\n".join(json.dumps(record, indent=2) for record in NATIVE),
    "wrapped.json": json.dumps({"count": 2, "conversations": NATIVE}, indent=1),
    "message-lists.jsonl": lines(record["messages"] for record in NATIVE),
    "string-lists.json": json.dumps(PAIRS),
    "sharegpt.json": json.dumps(SHAREGPT, indent=2),
    "no-suffix": lines(SHAREGPT),
    "flat.jsonl": lines({"prompt": q, "completion": a} for q, a in PAIRS),
    "chatterbot.yml": "conversations:\n- - Is it open?\n  - No\n- - Code?\n  - 007\n",
    "parlai.txt": "text:Is it open?\tlabels:No|Nope\tepisode_done:True\ntext:Code?\tlabels:007\n",
    "parlai-spaces.txt": "text:Is it open?    labels:No  episode_done:True\ntext:Code?\tlabels:007   episode_done:1\n",
    "numbered.txt": "1 Is it open?\tNo\t\tYes|No\n1 Code?\t007\n",
    "eou.txt": "Is it open? __eou__ No __eou__\nCode? __eou__ 007 __eou__\n",
    "pairs.txt": "Is it open?\tNo\n\nCode?\t007\n",
    "pairs.tsv": "Is it open?\tNo\nCode?\t007\n",
    "quoted-pairs.txt": '"Is it open?"\t"No"\n"Code?"\t"007"\n',
    "ubuntu.csv": "Context,Utterance,Label\nIs it open? __eou__ __eot__,No __eou__,1.0\n"
    "Is it open? __eou__ __eot__,Bananas __eou__,0.0\nCode? __eou__ __eot__,007 __eou__,1\n",
    "ubuntu-test.csv": "Context,Ground Truth Utterance,Distractor_0\n"
    "Is it open? __eou__ __eot__,No __eou__,Bananas __eou__\nCode? __eou__ __eot__,007 __eou__,Figs __eou__\n",
}


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_conversations(turns, report, name):
    assert turns(SAMPLES[name], name) == EXPECTED
    assert (report.conversations, report.replies) == (2, 2)


@pytest.mark.parametrize("records", [NATIVE, SHAREGPT, [{"question": q, "answer": a} for q, a in PAIRS]])
def test_parquet(turns, records):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(records), sink)
    assert turns(sink.getvalue().to_pybytes(), "logs.parquet") == EXPECTED


def test_an_array_longer_than_the_window_streams_and_keeps_its_line_numbers(turns, monkeypatch):
    monkeypatch.setattr(json_text, "MAX_LINE_CHARS", 150)
    array = "[\n" + ",\n".join(map(json.dumps, NATIVE * 10))
    assert turns(array + "]", "logs.json") == EXPECTED * 10
    with pytest.raises(DataError, match="line 22: invalid JSON"):
        turns(array + ",\n{oops}]", "logs.json")


def test_tool_calls_and_system_prompts_are_not_replies(turns, report):
    said = [("human", "Rain?"), ("function_call", "{}"), ("observation", '{"rain": 0}'), ("gpt", "None today.")]
    record = {"system": "Be brief.", "conversations": [{"from": who, "value": text} for who, text in said]}
    assert turns(lines([record]), "a.jsonl") == [["s: Be brief.", "u: Rain?", 't: {"rain": 0}', "a: None today."]]
    assert report.replies == 1


@pytest.mark.parametrize(
    "mark",
    [
        {"private": True},
        {"public": False},
        {"is_internal": "yes"},
        {"visibility": "Internal"},
        {"type": "note"},
        {"role": "note"},
        {"metadata": {"private": 1}},
    ],
)
def test_private_notes_in_json_are_dropped_before_merging(turns, report, mark):
    question, answer = NATIVE[0]["messages"]
    record = {"messages": [question, {"role": "assistant", "content": "Secret."} | mark, answer]}
    assert turns(lines([record]), "a.jsonl") == EXPECTED[:1]
    assert report.skipped == {"private note": 1}


def test_an_unknown_visibility_in_json_stops_until_it_is_named(turns):
    question, answer = NATIVE[0]["messages"]
    content = lines([{"messages": [question, answer | {"visibility": "tier2"}]}])
    with pytest.raises(DataError, match=r"line 1.*--private"):
        turns(content, "a.jsonl", skip_invalid=True)
    assert turns(content, "a.jsonl", public=("tier2",)) == EXPECTED[:1]


def test_tickets_with_nested_comments(read):
    comments = [
        {"id": 1, "author_id": 70001, "public": True, "body": "Where is it?"},
        {"id": 2, "author_id": 90001, "public": False, "body": "Secret."},
        {"id": 3, "author_id": 90001, "public": True, "body": "<p>On its way.</p>"},
    ]
    ticket = {"id": 5, "requester_id": 70001, "tags": ["vip", "eu"], "comments": comments}
    [found] = read(json.dumps({"tickets": [ticket]}), "tickets.json")
    assert [message.content for message in found.messages] == ["Where is it?", "On its way."]
    assert (found.id, found.customer, found.tags) == ("5", "70001", ["vip", "eu"])


def test_native_text_is_unaltered_and_people_get_one_spelling(read):
    text = " <p>Hi</p>\r\n\n-- \nSam "
    messages = [{"role": "user", "name": "Customer", "content": text}]
    content = lines({"customer": c, "messages": messages} for c in ("Ana@X.org", "unknown"))
    named, unnamed = read(content, "a.jsonl", require_replies=False)
    assert (named.messages[0].content, named.messages[0].name) == (text, None)
    assert (named.id, named.customer, unnamed.customer) == (None, "ana@x.org", None)


def test_parlai_text_may_mention_a_field_name(turns):
    assert turns("text:My  labels: gone?\tlabels:Yes\n", "a.txt") == [["u: My  labels: gone?", "a: Yes"]]


def test_personas_and_silence(read):
    [found] = read("1 your persona: i bake.\n2 partner's persona: i row.\n3 __SILENCE__\thi\n4 hey\tcake?\n", "a.txt")
    assert (found.persona, found.partner_persona) == (["i bake."], ["i row."])
    assert [message.role for message in found.messages] == ["assistant", "user", "assistant"]


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.jsonl", lines(NATIVE) + "{oops\n", r"a.jsonl, line 3: invalid JSON"),
        ("a.jsonl", lines([*NATIVE, {"messages": [{"role": "user"}]}]), r"line 3: messages.0.content"),
        ("a.jsonl", lines([{"messages": [{"role": "wizard", "content": "hi"}]}]), "'wizard'.*--agent"),
        ("a.jsonl", lines([*NATIVE, 7]), "line 3: a conversation is"),
        ("a.jsonl", lines([{"messages": [{"role": "user", "content": "x" * 150_000}] * 2}]), "once .* joined"),
        ("a.json", json.dumps(NATIVE)[:-1], "invalid JSON"),
        ("a.json", "[" * 5000, "32 levels"),
        ("a.jsonl.gz", SAMPLES["native.jsonl.gz"][:-12], "cannot be read"),
        ("a.jsonl.gz", "plain", "cannot be read"),
        ("a.yml", "conversations:\n- - Hi\n  - Note: closed\n", "line 2.*quotes"),
        ("a.yml", "[" * 99 + "]" * 99, "32 levels"),
        ("a.yml", "a: [", "invalid YAML"),
        ("a.txt", "a?\tb\nc?\td\te\n", "line 2.*3 field"),
        ("a.txt", "text:a?\tlabels:b\ntext:c? labels:d\n", "line 2: expected a tab before `labels:`"),
        ("a.txt", "text:a?\\tlabels:b\n", "line 1: expected a tab"),
        ("a.txt", "text:a?\tlabels:b\tepisode_done:Ture\n", "line 1: expected True or False"),
        ("a.txt", "1 a?\tb\n2 c?    d\n", "line 2: expected a tab"),
        ("a.txt", "Just some prose.\n", "--input-format"),
        ("a.tsv", "cust_msg\tour_msg\nHi\tHello\n", "--question-column"),
        ("a.xlsx", "not a workbook", "workbook"),
        ("a.parquet", "not parquet", "Parquet"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_name_the_place_and_the_cause(read, name, content, problem):
    with pytest.raises(DataError, match=problem):
        read(content, name)


def test_invalid_lines_can_be_skipped_and_are_counted(turns, report):
    assert turns("{oops\n" + lines([*NATIVE, {"messages": 3}]), "a.jsonl", skip_invalid=True) == EXPECTED
    assert report.skipped == {"invalid": 2}


def test_a_folder_gives_each_data_file_once(tmp_path, report):
    (tmp_path / "old").mkdir()
    for name in ("a.jsonl", "old/b.jsonl", ".hidden.jsonl", "README.txt", "logo.png"):
        (tmp_path / name).write_text(lines(NATIVE))
    assert len(list(read_conversations([tmp_path, tmp_path / "a.jsonl"], report=report))) == 4
    assert len(report.ignored) == 2
    with pytest.raises(DataError, match="no such file"):
        next(read_conversations([tmp_path, tmp_path / "typo.csv"]))


def test_conversations_arrive_before_the_rest_of_the_file_is_read(tmp_path):
    (tmp_path / "a.jsonl").write_text(lines(NATIVE) + "{oops\n")
    assert next(read_conversations([tmp_path / "a.jsonl"])).messages[1].content == "No"


def test_dialog_babi_gives_its_look_ups_as_facts_and_tool_results(read):
    text = "1 inn R_phone inn_phone\n2 hi\tapi_call thai\n3 spot R_rating 4\n4 spot R_price low\n5 <SILENCE>\tspot\n\n"
    first, second = read(text + "1 hi\thello\n", "task.txt")
    assert first.facts == [{"name": "inn", "phone": "inn_phone"}]
    assert [message.role[0] for message in first.messages] == list("uatua")
    assert json.loads(first.messages[2].content) == [{"name": "spot", "rating": "4", "price": "low"}]
    assert len(second.messages) == 2
    with pytest.raises(DataError, match="line 7: expected a message and its reply"):
        read(text + "1 half a line\n", "task.txt")


@pytest.mark.parametrize("items", [[{"event": "yoga", "time": "7pm"}], None])
def test_kvret_gives_its_table_as_facts(read, items):
    dialogue = [
        {"turn": "driver", "data": {"utterance": "When? "}},
        {"turn": "assistant", "data": {"utterance": "7pm"}},
    ]
    (found,) = read(json.dumps([{"dialogue": dialogue, "scenario": {"kb": {"items": items}, "uuid": "k1"}}]), "k.json")
    assert (found.id, found.facts) == ("k1", items or [])
    assert [(message.role, message.content) for message in found.messages] == [("user", "When?"), ("assistant", "7pm")]
