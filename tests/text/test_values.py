import pytest

from redraft.text.formats import format_of, render
from redraft.text.patterns import find_values


def value(text):
    (span,) = find_values(text)
    return span.value


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("at half past 6 in the evening", [("time", "half past 6 in the evening")]),
        ("on the 3rd of March at 6:45 pm.", [("date", "the 3rd of March"), ("time", "6:45 pm")]),
        ("it is $1,200.50, or 40 dollars", [("amount", "$1,200.50"), ("amount", "40")]),
        ("call +44 20 7946 0958 or (555) 010-0199", [("phone", "+44 20 7946 0958"), ("phone", "(555) 010-0199")]),
        ("order A-5521 and order 00731", [("id", "A-5521"), ("id", "00731")]),
        ("ship to 12 rose hill lane next Friday", [("address", "12 rose hill lane"), ("date", "next Friday")]),
        ("a table for two", [("number", "two")]),
        ("2026年3月1日下午6点半，三百元", [("date", "2026年3月1日"), ("time", "下午6点半"), ("amount", "三百")]),
        ("A nice one. One moment. Anything else today?", []),
        ("1. Open it\n2. Close it", []),
    ],
)
def test_finds_values(text, found):
    assert [(span.value.kind, span.value.text) for span in find_values(text)] == found


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("18:45", "6:45 pm", True),
        ("18:45", "quarter to 7 in the evening", True),
        ("18:45", "6:45 am", False),
        ("2019-03-01", "March 1st", True),
        ("2019-03-01", "April 1st", False),
        ("1200.5", "$1,200.50", True),
        ("$20", "€20", False),
        ("00731", "731", False),
        ("555-010-0199", "(555) 010 0199", True),
        ("250", "two hundred and fifty", True),
    ],
)
def test_values_match_by_type(a, b, same):
    assert value(a).same_as(value(b)) is same


@pytest.mark.parametrize(
    ("held", "stated", "other", "expected"),
    [
        ("18:00", "6 pm", "09:15", "9:15 am"),
        ("18:00", "18:00", "7 pm", "19:00"),
        ("18:00", "6 pm", "9:15", "9:15"),
        ("2019-03-01", "March 1st", "2026-12-22", "December 22nd"),
        ("2019-03-01", "1 March 2019", "2026-12-22", "22 December 2026"),
        ("2019-03-01", "March 1st", "the 12th", "the 12th"),
        ("1200", "$1,200", "24.5", "$24.50"),
        ("1200", "$1,200", "€7", "€7"),
        ("4.30", "4.3", "3.125", "3.125"),
        ("2", "two", "3", "three"),
        ("5521", "5521", "00731", "00731"),
    ],
)
def test_another_value_is_written_as_the_reply_had_it(held, stated, other, expected):
    assert render(value(other), format_of(value(stated), value(held))) == expected
