import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import redraft
from support.logs import PROMPTS, read_lines, run, talk

BY_ID = {prompt["id"]: prompt for prompt in read_lines(PROMPTS)}


def test_a_reply_states_this_conversations_values_and_names_its_source(shop):
    answer = shop.reply(BY_ID["order-lookup"])
    assert answer.id == "order-lookup"
    assert all(value in answer.reply for value in ("Redkite Couriers", "January 14th"))
    assert "{carrier}" in answer.suggestions[0].source.text
    assert answer.confidence == answer.suggestions[0].confidence >= 0.5


def test_the_teams_own_values_come_out_whole(shop):
    assert "30 days" in shop.reply(BY_ID["return-policy"]).suggestions[0].text
    assert "https://shop.example.com/reset" in shop.reply(BY_ID["password"]).suggestions[0].text


def test_an_action_is_claimed_only_with_its_result(shop):
    done = BY_ID["refund"]
    assert "$43.80" in shop.reply(done).reply
    for result in ([], [{"role": "tool", "content": '{"error": "card expired"}'}]):
        answer = shop.reply({"messages": done["messages"][:-1] + result})
        assert "refunded" not in (answer.reply or "")
        assert all("action" in s.needs for s in answer.suggestions if "refunded" in s.text)


@pytest.mark.parametrize("before", [(), ("Where is my order?", "Could you send me your order number?")])
@pytest.mark.parametrize(
    "text", ["asdf qwer zxcv", "What is the capital of France?", "???", "今天天气怎么样", "Tell me a joke"]
)
def test_gibberish_and_off_topic_messages_get_no_reply(shop, before, text):
    answer = shop.reply(talk(*before, text))
    assert answer.reply is None
    assert answer.abstained
    assert answer.confidence < 0.5


@pytest.mark.parametrize("turns", [(), (" ",), ("Hi", "Hello")])
def test_nothing_to_answer(shop, turns):
    assert shop.reply(talk(*turns)).abstained == "nothing_to_answer"


def test_a_pasted_email_is_answered(shop):
    text = "I have been shopping with you for some time now. " * 500 + "I forgot my password, how do I reset it?"
    assert "reset" in shop.reply(talk(text)).suggestions[0].text


def test_unseen_tag_does_not_change_the_answer_from_untagged_logs(shop):
    answer = shop.reply({**BY_ID["order-lookup"], "tags": ["other brand"]})
    assert "January 14th" in answer.reply
    assert answer == shop.reply(BY_ID["order-lookup"])


@settings(max_examples=40)
@given(st.text(), st.text(), st.text())
def test_any_text_gets_an_answer(shop, asked, result, name):
    messages = [{"role": "user", "name": name, "content": asked}, {"role": "tool", "content": result}]
    answer = shop.reply({"messages": messages, "facts": [{name: result}]})
    assert (answer.reply is None) == (answer.abstained is not None)


def test_batches_and_the_command_line_give_the_same_answers(shop, shop_path):
    alone = [json.loads(shop.reply(prompt).model_dump_json()) for prompt in BY_ID.values()]
    assert [json.loads(answer.model_dump_json()) for answer in shop.reply_all(BY_ID.values())] == alone
    result = run("reply", shop_path, input=PROMPTS.read_text() + "{broken\n")
    assert list(map(json.loads, result.stdout.splitlines())) == alone
    assert result.returncode == 1
    assert re.fullmatch(r"Error: standard input, line 7: invalid JSON.*\n", result.stderr)


def test_chat(shop_path):
    lookup = BY_ID["order-lookup"]["messages"]
    result = run("chat", shop_path, input=f"blorp\n/new\n{lookup[0]['content']}\n/tool {lookup[-1]['content']}\n")
    assert result.stdout.startswith("redraft abstains")
    assert re.search("redraft> .*January 14th", result.stdout)


def test_the_threshold_can_be_raised_after_the_build(shop_path):
    answer = redraft.load(shop_path, ["answer.threshold=1"]).reply(BY_ID["order-lookup"])
    assert (answer.reply, answer.abstained, len(answer.suggestions)) == (None, "low_confidence", 3)
