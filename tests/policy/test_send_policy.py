"""Each rule of the send policy stops a reply that would be wrong, and lets its right counterpart through.

The threshold is 0 here, so that the confidence hides no rule.
"""

import shutil

import pytest

import redraft
from support.logs import talk, write_lines

RESET_REPLY = (
    "You can reset your password at https://shop.example.com/reset. Enter your email address and we'll send you a link."
)
REFUND_TURNS = ("Please refund order 20481, I sent it back", "Shall I refund it now?", "Yes, go ahead")
ISSUED = {"order": "20481", "refund_amount": "18.00", "refund_status": "issued"}
IN_TRANSIT = {"order": "30117", "status": "in transit", "carrier": "Parcelwing", "arrives": "2027-03-09"}
RETURNED = {"order": "20481", "item": "desk lamp", "total": "18.50", "status": "return received"}
IN_STOCK = {"product": "desk lamp", "price": "42.00", "in_stock": 6}


@pytest.fixture(scope="module")
def model(plain_shop_path):
    return redraft.load(plain_shop_path, ["answer.threshold=0"])


@pytest.fixture
def own_model(plain_shop_path, tmp_path):
    """With a state of its own."""
    return redraft.load(shutil.copytree(plain_shop_path, tmp_path / "model"), ["answer.threshold=0"])


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ((*REFUND_TURNS, [ISSUED]), "$18.00"),
        (("Where is order 30117?", [IN_TRANSIT]), "March 9th"),
        (("I sent order 20481 back, can I get a refund?", [RETURNED]), "$18.50"),
        (("Is the desk lamp in stock?", [IN_STOCK]), "$42.00"),
        (("What are your shipping rates?",), "$4.95"),
        (("Can I pay with PayPal?",), "PayPal"),
    ],
)
def test_reply_with_a_precedent_is_sent(model, turns, expected):
    assert expected in model.reply(talk(*turns)).reply


@pytest.mark.parametrize(
    "turns",
    [
        (*REFUND_TURNS, [ISSUED | {"refund_status": "queued"}]),
        (*REFUND_TURNS, [ISSUED | {"refund_status": "reversed"}]),
        (*REFUND_TURNS, [ISSUED | {"refund_amount": "0.00"}]),
        (*REFUND_TURNS, [ISSUED | {"on_hold": True}]),
        (*REFUND_TURNS, [{"order": "20481", "refund_amount": "18.00"}]),
        ("Where is order 30117?", [IN_TRANSIT | {"status": "lost"}]),
        ("I sent order 20481 back, can I get a refund?", [RETURNED | {"currency": "GBP"}]),
        ("I sent order 20481 back, can I get a refund?", [RETURNED | {"total": "£18.50"}]),
        ("Is the desk lamp in stock?", [IN_STOCK | {"in_stock": -2}]),
    ],
)
def test_record_in_an_unseen_state_is_not_answered(model, turns):
    assert model.reply(talk(*turns)).abstained in ("unseen_state", "needs_agent")


def test_denial_of_free_text_in_a_fact_has_no_evidence(tmp_path):
    def ask(number, forecast, *reply):
        facts = [{"town": f"Zorb{chr(97 + number % 20)}", "forecast": forecast}, {"town": "Quill", "forecast": "fog"}]
        return talk(f"Will it rain in {facts[0]['town']}?", *reply, facts=facts, customer=f"c{number}")

    logs = [ask(n, f"sunny {n}C", "No, it will not rain.") for n in range(40)]
    redraft.build(write_lines(tmp_path / "logs.jsonl", logs), tmp_path / "model", ["preset=fast"])
    answer = redraft.load(tmp_path / "model", ["answer.threshold=0"]).reply(ask(1, "showers 9C"))
    assert (answer.suggestions[0].text, answer.abstained) == ("No, it will not rain.", "unseen_state")


def test_suggestion_states_the_currency_of_its_record(model):
    answer = model.reply(talk("I sent order 20481 back, can I get a refund?", [RETURNED | {"currency": "GBP"}]))
    assert "£18.50" in answer.suggestions[0].text


@pytest.mark.parametrize(
    "turns",
    [
        ("Where is order 30118?", [IN_TRANSIT]),
        ("Where is order K-77?", [IN_TRANSIT]),
        ("Where are orders 30117 and 30118?", [IN_TRANSIT]),
        ("Is the reading lamp in stock?", [IN_STOCK]),
    ],
)
def test_other_record_is_not_answered(model, turns):
    assert model.reply(talk(*turns)).abstained == "wrong_record"


def test_record_that_was_asked_about_fills_the_reply(model):
    other = IN_TRANSIT | {"order": "88120", "arrives": "2027-04-01"}
    answer = model.reply(talk("Where is order 30117?", [other, IN_TRANSIT]))
    assert "March 9th" in answer.suggestions[0].text
    assert not any("April" in suggestion.text or "88120" in suggestion.text for suggestion in answer.suggestions)


@pytest.mark.parametrize(
    "turns",
    [
        ("What are your shipping rates? And can I pay with PayPal?",),
        ("How much is standard shipping to Iceland?",),
        ("My lamp arrived broken. What are your shipping rates?",),
        ("I forgot my password", RESET_REPLY, "That didn't help. Thanks."),
        ("I do not want to cancel my order.",),
    ],
)
def test_message_that_is_not_wholly_answered_is_left_to_a_person(model, turns):
    answer = model.reply(talk(*turns))
    assert answer.suggestions
    assert answer.abstained in ("partial_answer", "no_precedent")


def test_reply_is_not_sent_twice(model):
    question = "What is your return policy?"
    first = model.reply(talk(question)).reply
    assert "30 days" in first
    assert model.reply(talk(question, first, "Sorry, what is your return policy?")).reply is None


def test_threshold_holds_for_a_reply_that_only_asks(plain_shop_path, model):
    prompt = talk("I need to cancel my order.")
    answer = model.reply(prompt)
    assert answer.reply.endswith("?")
    stricter = redraft.load(plain_shop_path, [f"answer.threshold={answer.confidence + 0.01}"])
    assert stricter.reply(prompt).abstained == "low_confidence"


def test_off_topic_question_gets_no_suggestion(model):
    answer = model.reply(talk("How tall do giraffes grow?"))
    assert (answer.abstained, answer.suggestions) == ("unfamiliar", [])


@pytest.mark.parametrize(
    ("when", "say", "rule"),
    [
        ("Do your candles travel well in summer?", "I've refunded you in full.", "needs_agent"),
        ("Do your candles travel well in summer?", "I'll send you another one today.", "needs_agent"),
        ("Do your candles travel well in summer?", "Hi {{first_name}}, keep it in the fridge.", "needs_agent"),
        ("Meine Kerze ist geschmolzen", "Ich habe Ihnen das Geld erstattet.", "unsupported_language"),
        ("Do your candles travel well in summer?", "Candles are shipped with a cool pack from June.", None),
    ],
)
def test_lesson_passes_the_same_rules(own_model, when, say, rule):
    own_model.teach(when, say)
    answer = own_model.reply(talk(when))
    assert (answer.suggestions[0].text, answer.abstained) == (say, rule)


def test_lesson_is_not_sent_for_another_name_or_twice(own_model):
    question, reply = "Do you have a store in Lisbon?", "Yes, on the main square."
    own_model.teach(question, reply)
    assert own_model.reply(talk(question)).reply == reply
    assert own_model.reply(talk("Do you have a store in Madrid?")).reply is None
    own_model.teach("How do I switch on the night mode?", "Press the moon button.")
    assert own_model.reply(talk("How do I switch off the night mode?")).abstained == "no_precedent"
    assert own_model.reply(talk(question, reply, question)).abstained == "repeated"


def test_escalation_names_its_topic_and_lasts_for_the_conversation(model):
    threat = "Refund me today or I am taking you to court."
    for turns in ((threat,), (threat, "What's your order number?", "What are your shipping rates?")):
        answer = model.reply(talk(*turns))
        assert (answer.reply, answer.abstained, answer.escalation) == (None, "escalate", "legal")


def test_team_adds_an_escalation_topic(plain_shop_path, model):
    examples = "[I am a journalist writing an article, Our newspaper needs a press statement, I report for a magazine]"
    prompt = talk("I'm a reporter and need a statement for my article.")
    assert model.reply(prompt).escalation is None
    assert redraft.load(plain_shop_path, [f"answer.escalate.press={examples}"]).reply(prompt).escalation == "press"


@pytest.mark.parametrize(
    "message",
    [
        "What are yuor shiping rates?",
        "Hi team,\n\nWhat are your shipping rates?\n\nBest regards,\nA. Buyer\nPurchasing Manager | Example Ltd",
        "What are your shipping rates?\n\nOn 2 Mar 2027, Shop <help@example.com> wrote:\n> Reset your password here.",
        "<div><p>What are your shipping rates?</p><blockquote>My lawyer will sue you.</blockquote></div>",
    ],
)
def test_wrapping_and_typos_do_not_change_the_answer(model, message):
    assert "$4.95" in model.reply(talk(message)).reply


def test_unseen_tag_gets_only_untagged_replies(own_model):
    own_model.teach("Do you sell candles?", "Only in our outlet.", tags=["outlet"])
    reply = "The outlet repairs furniture on request."
    own_model.add(talk("Do you repair furniture?", reply, customer=f"o{n}", tags=["outlet"]) for n in range(4))
    assert "$4.95" in own_model.reply(talk("What are your shipping rates?", tags=["widget"])).reply
    for question in ("Do you sell candles?", "Do you repair furniture?"):
        assert "outlet" in own_model.reply(talk(question, tags=["outlet", "widget"])).suggestions[0].text
        assert "outlet" not in str(own_model.reply(talk(question, tags=["widget"])).suggestions)
