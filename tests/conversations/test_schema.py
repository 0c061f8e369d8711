import json
from datetime import UTC, datetime

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redraft.conversations import limits
from redraft.conversations.reading import read_conversations
from redraft.conversations.schema import Conversation, Message, parse_conversation
from redraft.conversations.writing import write_conversations
from redraft.errors import DataError

HELLO = {"role": "user", "content": "hello"}


def nested(levels):
    return json.loads('{"a":' * levels + "1" + "}" * levels)


def test_openai_shapes_become_plain_messages():
    messages = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Where?"}, {"type": "image_url", "image_url": {}}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "tool_call_id": "1", "content": [{"type": "parcel", "city": "Oslo"}]},
        {"role": "assistant", "content": "Check her history first.", "private": True},
    ]
    found = parse_conversation({"messages": messages, "customer": 17, "time": "2026-03-01T09:30:00", "tags": None})
    assert [(message.role, message.content) for message in found.messages] == [
        ("system", "Be brief."),
        ("user", "Where?"),
        ("tool", '[{"type": "parcel", "city": "Oslo"}]'),
    ]
    assert (found.customer, found.time, found.tags) == ("17", datetime(2026, 3, 1, 9, 30, tzinfo=UTC), [])


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (lambda: {"messages": [HELLO] * (limits.MAX_MESSAGES + 1)}, "2,000 messages"),
        (lambda: {"messages": [{"role": "user", "content": "x" * 200_001}]}, "200,000 characters"),
        (lambda: {"messages": [{"role": "user", "content": "字" * 100_000}] * 15}, "4,194,304 bytes"),
        (lambda: " " * (limits.MAX_CONVERSATION_BYTES + 1), "4,194,304 bytes"),
        (lambda: {"messages": [HELLO], "facts": [nested(33)]}, "32 levels"),
        (lambda: {"messages": [{"role": "tool", "content": json.dumps(nested(33))}]}, "32 levels"),
        (lambda: {"messages": [{"role": "tool", "content": "[" * 100_000}]}, "32 levels"),
        (lambda: "[" * 100_000, "32 levels"),
        (lambda: b"\xff\xfe\xfd", "invalid JSON"),
        (lambda: "[]", "JSON object"),
        (lambda: {"messages": [{"role": "user", "content": None}]}, "messages.0.content"),
        (lambda: {"messages": [{"role": ["user"], "content": "hi"}]}, "messages.0.role"),
    ],
)
def test_bad_input_is_refused_with_its_cause(make, problem):
    with pytest.raises(DataError, match=problem):
        parse_conversation(make())


def test_a_long_email_and_deep_facts_are_within_the_limits():
    found = parse_conversation({"messages": [{"role": "user", "content": "paragraph " * 5000}], "facts": [nested(32)]})
    assert len(found.messages[0].content.split()) == 5000


def test_what_other_json_libraries_refuse_is_replaced():
    found = parse_conversation(
        r'{"id": "\ud83d", "messages": [{"role": "user", "name": "\udc00", "content": "hi \ud83d"}],'
        r' "tags": ["\ud83d"], "facts": [{"\ud83d": ["\ud83d", NaN, 123456789012345678901234567890]}]}'
    )
    assert found.messages[0].content == "hi \ufffd"
    assert orjson.loads(orjson.dumps(found.model_dump()))["facts"] == [
        {"\ufffd": ["\ufffd", None, "123456789012345678901234567890"]}
    ]


text = st.text(max_size=20)
names = st.sampled_from([None, "ana", "sam lee", "李雷"])
values = st.recursive(st.none() | st.booleans() | st.integers(-99, 99) | text, st.lists, max_leaves=4)
conversations = st.builds(
    Conversation,
    id=st.none() | text | st.integers(0, 99),
    messages=st.lists(st.builds(Message, content=text, name=names), min_size=1, max_size=5),
    customer=names,
    time=st.none() | st.datetimes(datetime(1970, 1, 1), timezones=st.just(UTC)),
    tags=st.lists(text, max_size=2),
    facts=st.lists(st.dictionaries(text, values, max_size=2), max_size=2),
    speaker=names,
    persona=st.lists(text, max_size=2),
    profile=st.dictionaries(text, text, max_size=2),
).map(Conversation.merged)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(conversations, max_size=3), st.sampled_from(["logs.jsonl", "logs.jsonl.gz"]))
def test_write_then_read_is_the_identity(tmp_path_factory, written, name):
    path = tmp_path_factory.getbasetemp() / name
    write_conversations(written, path)
    assert list(read_conversations([path], require_replies=False)) == written
