"""Drafts and unpublished, archived, deleted or private rows, in every reader. All samples are model-written."""

import csv
import io
import json

import pytest

from redraft.conversations.faq import read_faq
from redraft.conversations.options import ReadOptions
from redraft.conversations.schema import parse_conversation
from redraft.errors import DataError

QUESTION, ANSWER, SECRET = "Is it in stock?", "It is.", "Secret."
EXPECTED = [[f"u: {QUESTION}", f"a: {ANSWER}"]]


def to_csv(rows):
    file = io.StringIO()
    writer = csv.DictWriter(file, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue()


def make_messages(name, kept, excluded):
    turns = [("user", QUESTION, kept), ("assistant", SECRET, excluded), ("assistant", ANSWER, kept)]
    return [{"role": role, "content": content, name: value} for role, content, value in turns]


def make_rows(name, kept, excluded):
    return [{"chat": 1} | message for message in make_messages(name, kept, excluded)]


def make_pairs(name, kept, excluded):
    return [{"question": QUESTION, "answer": text, name: value} for text, value in ((ANSWER, kept), (SECRET, excluded))]


def make_chat(answer, **fields):
    return {"messages": [{"role": "user", "content": QUESTION}, {"role": "assistant", "content": answer}], **fields}


@pytest.fixture
def read_answers(tmp_path):
    def read_answers(content, name="faq.csv", **options):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return [entry.answer for entry in read_faq(tmp_path / name, ReadOptions(**options))]

    return read_answers


MARKERS = [
    ("is_draft", False, True),
    ("Draft?", "", "✓"),
    ("message_is_draft", 0, 1),
    ("draft_mode", None, "shared"),
    ("IsPublished", True, False),
    ("Is_Published__c", "Yes", "No"),
    ("unpublished", 0.0, 1.0),
    ("published", "2025-03-01", False),
    ("published_at", "2025-03-01T09:00:00Z", None),
    ("Publish Date", "2025-03-01", "2999-01-01"),
    ("deleted_at", "NULL", "2025-03-01"),
    ("isDeleted", False, True),
    ("archived", False, True),
    ("state", "published", "draft"),
    ("status", "sent", "failed"),
    ("Status", "Active", "Deleted"),
    ("status", "live", "archived"),
    ("PublishStatus", "Online", "In review"),
    ("stage", "final", "draft"),
    ("visibility", "public", "internal"),
    ("private", False, True),
]


@pytest.mark.parametrize("marker", MARKERS, ids=str)
def test_marker_excludes_a_row_in_every_reader(turns, read_answers, marker):
    rows, pairs, messages = make_rows(*marker), make_pairs(*marker), make_messages(*marker)
    assert turns(to_csv(rows)) == EXPECTED
    assert turns(to_csv(pairs)) == EXPECTED
    assert turns(json.dumps(rows), "rows.json") == EXPECTED
    assert turns(json.dumps({"messages": messages}), "native.jsonl") == EXPECTED
    assert [message.content for message in parse_conversation({"messages": messages}).messages] == [QUESTION, ANSWER]
    assert read_answers(to_csv(pairs)) == [ANSWER]
    name, kept, excluded = marker
    chats = [make_chat(ANSWER, **{name: kept}), make_chat(SECRET, **{name: excluded})]
    assert read_answers(json.dumps(chats), "faq.json") == [ANSWER]


@pytest.mark.parametrize(
    "marker",
    [("active", "1", "0"), ("IsContextOnly", "false", "true"), ("tags", "eu", "eu, draft"), ("step", "live", "draft")],
    ids=str,
)
def test_faq_marker_excludes_an_entry(read_answers, marker):
    assert read_answers(to_csv(make_pairs(*marker))) == [ANSWER]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("status", ("closed", "pending", "archived")),
        ("status", (2, 4, 5)),
        ("status", ("Waiting on supplier", "", "New")),
        ("state", ("CA", "NY", "NO")),
        ("ticket_status", ("archived", "failed", "review")),
        ("conversation_archived", (True, True, False)),
        ("order_status", ("draft", "paid", "deleted")),
        ("refund_status", ("rejected", "failed", "sent")),
        ("sender_deleted", (True, True, False)),
        ("survey_sent", (False, False, True)),
        ("has_draft", (True, True, False)),
        ("overdraft", (True, True, False)),
        ("active", (False, False, True)),
        ("type", ("System", "Billing", "Activity")),
    ],
    ids=str,
)
def test_field_of_a_ticket_or_person_excludes_nothing(turns, name, values):
    chats = [make_chat(ANSWER, id=index, **{name: value}) for index, value in enumerate(values)]
    rows = [{"ticket": chat["id"], name: chat[name]} | message for chat in chats for message in chat["messages"]]
    pairs = [{"ticket": chat["id"], "question": QUESTION, "answer": ANSWER, name: chat[name]} for chat in chats]
    assert turns(to_csv(rows)) == EXPECTED * 3
    assert turns(to_csv(pairs)) == EXPECTED * 3
    assert turns(json.dumps(chats), "native.json") == EXPECTED * 3


def test_deleted_ticket_excludes_its_comments(turns):
    tickets = [
        {"status": status, "comments": [{"sender": "customer", "body": QUESTION}, {"sender": "agent", "body": text}]}
        for status, text in (("closed", ANSWER), ("deleted", SECRET))
    ]
    assert turns(json.dumps(tickets), "tickets.json") == EXPECTED


@pytest.mark.parametrize(
    "marker", [("status", 2, 1), ("status", "published", "wip"), ("cms_draft", False, True)], ids=str
)
def test_unknown_value_raises_until_an_option_names_it(turns, read_answers, marker):
    name, kept, excluded = marker
    options = {"private": (f"{name}={excluded}",), "public": (f"{name}={kept}",)}
    error = f"'{excluded}'.* in '{name}'.*--private '{name}="
    rows, messages = to_csv(make_rows(*marker)), json.dumps({"messages": make_messages(*marker)})
    for content, file_name in ((rows, "a.csv"), (messages, "a.jsonl")):
        with pytest.raises(DataError, match=error):
            turns(content, file_name, skip_invalid=True)
        assert turns(content, file_name, **options) == EXPECTED
    with pytest.raises(DataError, match=error):
        read_answers(to_csv(make_pairs(*marker)))
    assert read_answers(to_csv(make_pairs(*marker)), **options) == [ANSWER]
    assert read_answers(to_csv(make_pairs(*marker)), public=(f"{name}=*",)) == [ANSWER, SECRET]


def test_unknown_status_in_a_request_and_status_of_a_tool_exclude_nothing():
    messages = [
        {"role": "assistant", "content": "Hi", "status": 7},
        {"role": "tool", "content": "", "status": "failed"},
    ]
    assert len(parse_conversation({"messages": messages}).messages) == 2


def test_option_for_one_column_does_not_disable_another(read_answers):
    content = f"q,a,status,is_draft\n{QUESTION},{ANSWER},1,0\nOld?,{SECRET},0,0\nNew?,{SECRET},1,1\n"
    assert read_answers(content, public=("1",), private=("0",)) == [ANSWER]
    assert read_answers(content, public=("1",), private=("0",), columns={"visibility": "status"}) == [ANSWER]


def test_option_makes_any_column_a_marker(read_answers):
    assert read_answers(to_csv(make_pairs("tier", "a", "b")), private=("tier=b",)) == [ANSWER]


def test_freshdesk_articles_need_no_options(read_answers):
    articles = [
        {"status": status, "title": QUESTION, "description": f"<p>{text}</p>", "description_text": text}
        for status, text in ((1, SECRET), (2, ANSWER))
    ]
    assert read_answers(json.dumps(articles), "articles.json") == [ANSWER]


def test_note_is_public_only_if_a_privacy_field_says_so(turns):
    messages = [message | {"type": "note"} for message in make_messages("internal", False, True)]
    messages += [messages[1] | {"internal": None}, messages[1] | {"internal": False, "type": "internal_note"}]
    assert turns(to_csv([{"ticket": 1, "hidden": False} | message for message in messages])) == EXPECTED
    assert turns(json.dumps({"messages": messages}), "a.jsonl") == EXPECTED
