import pytest
from hypothesis import given
from hypothesis import strategies as st

from redraft.building.examples import make_examples
from redraft.conf.compose import compose_config
from redraft.preprocessing.reader import SceneReader
from redraft.slots.guard import Guard, claims_of
from redraft.slots.template import Template
from support.logs import parsed

TIMES = ["6 pm", "6 pm", "7 pm", "6 pm", "9 am"]


def learn(conversations):
    return make_examples(conversations, compose_config().scrub)


@pytest.fixture(scope="module")
def rules():
    logs = []
    for n in range(20):
        logs += [
            parsed("Phone?", "Call us on 555-0142 any day.", customer=f"c{n}"),
            parsed("When?", f"Your driver comes at {TIMES[n % 5]} sharp.", customer=f"c{n}"),
            parsed("Book it", {"seat": f"S{n}00", "train": "Coastal"}, "Your seat is booked.", customer=f"c{n}"),
            parsed("Trains?", {"train": "Coastal"}, "There is the Coastal.", customer=f"c{n}"),
        ]
    return learn(logs)[0].rules


def guarded(rules, text, *turns, **fields):
    guard, scene = Guard(rules), SceneReader(rules.lexicon).read(parsed(*turns, **fields))
    template = guard.blank_foreign_values(Template((text,)), scene)
    return template.shown, guard.claims_too_much(template, scene)


def test_the_teams_own_value_passes_and_a_merely_frequent_one_does_not(rules):
    assert guarded(rules, "Ring 555-0142.", "Hi")[0] == "Ring 555-0142."
    assert guarded(rules, "Your driver comes at 6 pm sharp.", "Hi")[0] == "Your driver comes at {time} sharp."


def test_a_value_passes_if_the_conversation_its_facts_or_its_persona_hold_it(rules):
    text = "Zorblat comes at 6 pm with 3 boxes."
    assert guarded(rules, text, "Hi")[0] == "{name} comes at {time} with {number} boxes."
    assert guarded(rules, text, "I want three", facts=[{"at": "18:00"}], persona=["my friend is zorblat"])[0] == text


@pytest.mark.parametrize(
    ("turns", "supported"),
    [
        (["Book it"], False),
        (["Book it", {"seat": "S7", "train": "Alpine"}], True),
        (["Book it", {"status": "booked"}], True),
        (["Book it", {"train": "Alpine"}], False),
        (["Book it", []], False),
        (["Book it", {"error": "sold out"}], False),
        (["Book it", {"status": "booked", "success": False}], False),
        (["Book it", {"status": "refunded"}], False),
        (["Book it", {"seat": "S7", "train": "Alpine"}, "Here you go.", "Now book another"], False),
        (['Book it. {"status": "booked"}'], False),
    ],
)
def test_a_claim_needs_a_result_that_supports_it(rules, turns, supported):
    assert guarded(rules, "Your seat is booked.", *turns)[1] is not supported


def test_one_customer_cannot_make_a_value_the_teams_own():
    logs = [parsed(f"Hello {'!' * n}", "Your code is 884213.", customer="same") for n in range(40)]
    _, examples = learn([*logs, *(parsed("Hello", f"Your code is 70001{n}.", customer=f"c{n}") for n in range(2))])
    assert {example.template.shown for example in examples} == {"Your code is {id}."}


def test_a_frequent_name_that_owns_one_frame_by_chance_is_not_the_teams_own():
    replies = ["It is based in Zorbville."] * 6 + [f"We fly to {city}." for city in ("Zorbville", "Quenton") * 10]
    _, examples = learn([parsed("Where?", reply, customer=f"c{n}") for n, reply in enumerate(replies)])
    assert {example.template.shown for example in examples} == {"It is based in {name}.", "We fly to {name}."}


def test_a_changed_policy_replaces_the_old_one():
    days = [30] * 20 + [14] * 6
    logs = [
        parsed("Returns?", f"You have {n} days.", customer=f"c{i}", time=f"2026-01-{i + 1:02}T00:00:00Z")
        for i, n in enumerate(days)
    ]
    assert [e.template.shown for e in learn(logs)[1][19:21]] == ["You have {number} days.", "You have 14 days."]


@given(st.text(), st.text())
def test_guarding_any_text_only_takes_parts_out(rules, text, asked):
    guard, scene = Guard(rules), SceneReader(rules.lexicon).read(parsed(asked))
    template = guard.blank_foreign_values(Template((text,)), scene)
    assert all(literal in text for literal in template.literals)
    assert guard.claims_too_much(template, scene) == bool(claims_of(template))
