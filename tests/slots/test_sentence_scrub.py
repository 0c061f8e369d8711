"""The storage rule: a sentence is kept only if its point was made to enough customers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from redraft.building.examples import make_examples
from redraft.conf.compose import compose_config
from redraft.slots.scene import Scene
from redraft.slots.sentence_scrub import uses_stored_sentences
from redraft.slots.template import Slot, Template, join_templates, split_template
from support.logs import parsed

POLICY = "You can exchange any item in the store."


def list_stored_replies(replies, customers=None, overrides=()):
    customers = [f"c{n}" for n in range(len(replies))] if customers is None else customers
    logs = [parsed(f"Hello{'!' * n}", reply, customer=customers[n]) for n, reply in enumerate(replies)]
    return [example.template.shown for example in make_examples(logs, compose_config(overrides).scrub)[1]]


def test_private_sentence_is_removed_and_the_rest_is_kept():
    replies = [f"I'm sorry about your chemotherapy. {POLICY}", *[f"I'm sorry about your parcel. {POLICY}"] * 3]
    assert list_stored_replies(replies) == [POLICY, *replies[1:]]


@pytest.mark.parametrize(("customers", "is_kept"), [("abc", True), ("abab", False), ("aaaaaa", False)])
def test_sentence_needs_three_distinct_customers(customers, is_kept):
    assert set(list_stored_replies([POLICY] * len(customers), customers)) == {POLICY if is_kept else ""}


@pytest.mark.parametrize(("conversation_count", "is_kept"), [(8, False), (9, True)])
def test_three_conversations_without_an_id_count_as_one_customer(conversation_count, is_kept):
    stored = list_stored_replies([POLICY] * conversation_count, [None] * conversation_count)
    assert set(stored) == {POLICY if is_kept else ""}


def test_point_counts_in_any_wording():
    replies = [
        "Gift cards never expire.",
        "Our gift cards don't expire.",
        "A gift card does not ever expire, you know.",
    ]
    assert list_stored_replies(replies) == replies


def test_rare_verb_of_an_instruction_is_only_wording():
    replies = ["You can download your invoice from the billing page.", *["Your invoice is on the billing page."] * 3]
    assert list_stored_replies(replies) == replies


def test_opposite_point_does_not_count():
    assert list_stored_replies(["Gift cards never expire.", *["Gift cards expire."] * 3])[0] == ""


def test_private_chinese_sentence_is_removed():
    assert list_stored_replies(["听说您离婚了。商品可以退货。", *["商品可以退货。"] * 3])[0] == "商品可以退货。"


@pytest.mark.parametrize("value", ["14 Tarnwick Lane", "555-0173", "$812.40", "kestrel@mail.example"])
def test_customers_value_never_becomes_the_teams_own_without_ids(value):
    (stored,) = set(list_stored_replies([f"Your account shows {value} today."] * 40, [None] * 40))
    assert stored.startswith("Your account shows {")


def test_teams_value_is_kept_without_ids():
    assert set(list_stored_replies(["Call us on 555-0173."] * 20, [None] * 20)) == {"Call us on 555-0173."}


def test_public_logs_keep_every_sentence():
    assert list_stored_replies([POLICY], overrides=["scrub.public_logs=true"]) == [POLICY]


def test_generated_sentence_needs_a_stored_one():
    stored = ["sorry about your parcel", "you can exchange any item"]
    assert uses_stored_sentences(Template(("So sorry about the parcel. You can exchange it.",)), stored, Scene([]))
    assert not uses_stored_sentences(Template(("Sorry about your surgery. You can exchange it.",)), stored, Scene([]))


@given(st.lists(st.text(st.sampled_from("ab .?\n。1{")), min_size=1, max_size=4))
def test_splitting_and_joining_a_template_loses_nothing(literals):
    literals[-1] = literals[-1].rstrip()
    template = Template(tuple(literals), tuple(Slot("tool", f"f{n}") for n in range(len(literals) - 1)))
    assert join_templates(split_template(template)) == template
