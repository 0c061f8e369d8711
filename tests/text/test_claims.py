import pytest

from redraft.text.claims import claimed_actions


@pytest.mark.parametrize(
    ("text", "action"),
    [
        ("I've refunded you.", "refund"),
        ("Your table is booked. Anything else?", "book"),
        ("No problem, I have cancelled it", "cancel"),
        ("Reservation made.", "done"),
        ("The payment went through!", "done"),
        ("You're all set", "done"),
        ("Your cab is on its way.", "done"),
        ("I couldn't get the window seat, but I booked the aisle.", "book"),
        ("Please note that I have refunded it by card.", "refund"),
        ("I've expedited the parcel.", "done"),
        ("Okay, cancelling your order.", "done"),
        ("Reminder set for Monday.", "done"),
        ("好的，已为您退款。", "refund"),
    ],
)
def test_a_claim(text, action):
    assert claimed_actions(text) == {action}


@pytest.mark.parametrize(
    "text",
    [
        "Shall I refund it?",
        "Would you like it booked?",
        "Sorry, the payment was not successful.",
        "Once it is cancelled you will get an e-mail.",
        "You can reset your password in the app.",
        "Please confirm: a table for two.",
        "Orders are usually shipped in a day.",
        "Refunds are sent to the card that you paid with.",
        "To confirm: I am booking a table for two.",
        "We are closed on Sundays.",
        "需要帮您退款吗？",
    ],
)
def test_no_claim(text):
    assert not claimed_actions(text)
