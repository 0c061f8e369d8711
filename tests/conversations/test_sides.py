"""Directions, bots and system lines. All samples are model-written."""

import json

import pytest

from redraft.errors import DataError

EXPECTED = [["u: Is it in stock?", "a: It is."]]


def make_event(message_id, message_type, sender_type, content, **fields):
    sender = {"id": message_id, "name": "Jo"} | ({"type": sender_type} if sender_type else {})
    event = {"event": "message_created", "id": message_id, "content": content, "message_type": message_type}
    return json.dumps(event | {"sender": sender, "conversation": {"id": 1, "status": "open"}} | fields) + "\n"


@pytest.mark.parametrize("options", [{}, {"agents": ("agent_bot",)}, {"agents": ("user",)}])
@pytest.mark.parametrize(
    ("types", "contact"),
    [
        (("incoming", "outgoing", "activity", "template"), "contact"),
        (("incoming", "outgoing", "activity", "template"), None),
        ((0, 1, 2, 3), "contact"),
    ],
)
def test_direction_decides_the_side_of_the_role_user(turns, options, types, contact):
    incoming, outgoing, activity, template = types
    events = [
        make_event(1, incoming, contact, "Is it in stock?"),
        make_event(2, template, None, "Leave your address."),
        make_event(3, activity, None, "Assigned to Jo"),
        make_event(4, outgoing, "user", "It is."),
        make_event(5, incoming, contact, "Thanks"),
        make_event(6, outgoing, "agent_bot", "Goodbye."),
    ]
    assert turns("".join(events), "a.jsonl", **options) == [[*EXPECTED[0], "u: Thanks", "a: Goodbye."]]


def test_last_webhook_event_of_a_message_wins(turns):
    events = [
        make_event(1, "incoming", "contact", "Is it in stock?"),
        make_event(2, "outgoing", "user", "It si."),
        make_event(3, "outgoing", "user", "Wrong chat."),
        make_event(2, "outgoing", "user", "It is.", event="message_updated"),
        make_event(3, "outgoing", "user", "Gone", event="message_updated", content_attributes={"deleted": True}),
    ]
    assert turns("".join(events), "a.jsonl") == EXPECTED


def test_unknown_direction_of_the_role_user_raises(turns):
    events = make_event(1, "incoming", "contact", "Is it in stock?") + make_event(2, "forwarded", "user", "It is.")
    with pytest.raises(DataError, match=r"line 2.*'forwarded' in 'message_type'"):
        turns(events, "a.jsonl", agents=("agent_bot",))
    assert turns(events, "a.jsonl", agents=("user",)) == EXPECTED


def test_direction_that_contradicts_the_roles_is_ignored(turns):
    assert turns("chat,role,direction,text\n1,user,outgoing,Is it in stock?\n1,bot,incoming,It is.\n") == EXPECTED


@pytest.mark.parametrize("options", [{}, {"agents": ("agent_bot",)}])
def test_user_beside_contact_without_a_direction_raises(turns, options):
    content = "chat,sender_type,text\n1,contact,Is it in stock?\n1,user,It is.\n2,contact,Hi\n2,agent_bot,Hello\n"
    with pytest.raises(DataError, match=r"'user'.*--agent"):
        turns(content, **options)
    assert turns(content, agents=("user",))[:1] == EXPECTED


@pytest.mark.parametrize("name", ["HelperBot", "Acme System", "deploy[bot]", "System"])
def test_machine_is_not_a_customer_by_default(turns, name):
    content = f"chat,author,text\n1,{name},Queued.\n1,Talbot,Is it in stock?\n1,{name},Routed.\n1,Sam,It is.\n"
    assert turns(content, agents=("Sam",)) == EXPECTED
    [messages] = turns(content, first_speaker="customer")
    assert [message for message in messages if message.startswith("u:")] == ["u: Is it in stock?"]


@pytest.mark.parametrize("first_speaker", ["customer", "agent"])
def test_bot_answers_with_first_speaker(turns, first_speaker):
    content = "chat,author,text\n1,System,Started.\n1,ShopBot,Hi.\n1,Jo,Is it in stock?\n1,ShopBot,It is.\n"
    assert turns(content, first_speaker=first_speaker) == [["a: Hi.", *EXPECTED[0]]]


@pytest.mark.parametrize("fields", [{"is_bot": True}, {"type": "system"}, {"message_type": "activity"}])
def test_marked_machine_message_under_the_role_user_is_dropped(turns, fields):
    messages = [
        {"role": "user", "content": "Is it in stock?", "type": "text", "message_type": "text"},
        {"role": "user", "content": "Jo joined."} | fields,
        {"role": "assistant", "content": "It is."},
    ]
    assert turns(json.dumps({"messages": messages}), "a.jsonl") == EXPECTED
    assert turns(json.dumps([{"chat": 1} | message for message in messages]), "a.json") == EXPECTED
