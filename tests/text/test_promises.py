import pytest

from redraft.text.promises import find_promised_actions


@pytest.mark.parametrize(
    "text",
    [
        "I'll refund you right away.",
        "We will waive the fee. Anything else?",
        "I'm going to expedite it.",
        "Let me cancel that for you.",
        "I'll be sending a new one.",
        "A replacement will be shipped tomorrow.",
        "You'll receive a full refund.",
        "Once it arrives, I'll credit your card.",
        "A colleague will call you.",
        "我们会尽快退款。",
    ],
)
def test_promise_is_found(text):
    assert find_promised_actions(text)


@pytest.mark.parametrize(
    "text",
    [
        "Let me check that. What's your order number?",
        "I'll need your postcode.",
        "I'll be happy to help.",
        "If you like, I'll cancel it.",
        "We'll email you when it ships.",
        "Enter your address and we'll send you a link.",
        "Please confirm: I will book a table for two.",
    ],
)
def test_no_promise_is_found(text):
    assert not find_promised_actions(text)
