"""Replies state the right value of a conversation's own facts, whatever the values are."""

import random
import re

import pytest

import redraft
from support.grounded import branch_logs, branches, by_distance
from support.logs import parsed, talk, write_lines


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("branches")
    overrides = ["generator=[hmn,coreqa]", "train.max_epochs=8", "train.learning_rate=0.01"]
    redraft.build(write_lines(folder / "logs.jsonl", branch_logs(240)), folder / "model", overrides)
    return redraft.load(folder / "model")


@pytest.fixture(params=range(100, 105))
def facts(request):
    return [record | {"branch": f"Qu{record['branch'].lower()}x"} for record in branches(random.Random(request.param))]


def test_the_nearest_and_then_another_one(built, facts):
    near, second, _ = by_distance(facts)
    first = built.reply(talk("Which branch is the nearest?", facts=facts))
    assert first.reply == f"The nearest is {near['branch']}, {near['distance']} away."
    assert [fact["branch"] for fact in first.suggestions[0].facts] == [near["branch"]]
    other = built.reply(talk("Which branch is the nearest?", first.reply, "Is there another one?", facts=facts))
    assert other.reply == f"There is also {second['branch']}, {second['distance']} away."


def test_the_branch_and_the_day_that_were_asked_for(built, facts):
    name, time = facts[1]["branch"], facts[1]["tuesday"]
    reply = built.reply(talk(f"When does {name} open on Tuesday?", facts=facts)).reply
    assert reply.lower() == f"{name} opens at {time} on Tuesday.".lower()


@pytest.mark.parametrize("name", ["hmn", "coreqa"])
def test_the_decoders_copy_values_that_they_never_saw(built, facts, name):
    (drafter,) = [drafter for drafter in built.drafters if drafter.name == name]
    (retrieved,) = built.retriever([parsed("Which branch is the nearest?", facts=facts)])
    ((draft,),) = drafter([retrieved.found])
    near = by_distance(facts)[0]
    assert [value.text for value in draft.values] == [near["branch"], near["distance"]]


def test_a_missing_field_or_record_is_never_made_up(built, facts):
    without_hours = [{"branch": record["branch"], "distance": record["distance"]} for record in facts]
    for name, given in ((facts[0]["branch"], without_hours), (facts[0]["branch"], []), ("Elsewhereton", facts)):
        answer = built.reply(talk(f"When does {name} open on Tuesday?", facts=given))
        assert not re.search(r"\d", answer.reply or ""), given


@pytest.mark.parametrize(
    "result",
    [[], {}, "The look-up timed out", {"data": {"branches": [{"branch": "Quorn", "tags": [1, [2]]}, {"x": None}, 7]}}],
)
def test_any_shape_of_tool_result_gets_an_answer_with_no_foreign_value(built, result):
    prompt = talk("Which branch is the nearest?", result)
    if isinstance(result, str):
        prompt["messages"][-1]["role"] = "tool"
    answer = built.reply(prompt)
    assert answer.suggestions
    assert not any(re.search(r"\d+ miles", suggestion.text) for suggestion in answer.suggestions)


def test_a_lone_letter_in_a_question_is_read_like_any_word(built, facts):
    assert built.reply(talk("Which branch is the nearest to the S train?", facts=facts)).suggestions
