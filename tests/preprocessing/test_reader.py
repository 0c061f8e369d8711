"""Logs and requests go through one reader."""

import pytest

from redraft.preprocessing.reader import SceneReader
from redraft.preprocessing.spelling import SpellingCorrector
from redraft.retrieval.situation import situation_of
from redraft.slots.lexicon import Lexicon
from support.logs import parsed

WORDS = {"invoice": 9, "please": 9, "send": 9, "market": 9, "cart": 9}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Invioce plase, and my invoce.", "Invoice please, and my invoice."),
        ("my card", "my card"),  # a dictionary word
        ("ask Market or Marjet", "ask Market or Marjet"),
        ("my name is marjet", "my name is marjet"),
        ("invoce@mail.example invoce-17", "invoce@mail.example invoce-17"),
    ],
)
def test_only_typos_are_corrected(typed, expected):
    assert SpellingCorrector(WORDS).correct_text(typed) == expected


def test_training_and_serving_read_a_message_alike():
    reader = SceneReader(Lexicon.from_words(WORDS))
    wrapped = "Send my invoce\n\nOn 2 Mar 2027, Shop <help@example.com> wrote:\n> Hello"
    ((_, logged_scene, _),) = reader.walk(parsed(wrapped, "Here it is."))
    assert situation_of(reader.read(parsed(wrapped))).last == "send my invoice"
    assert logged_scene.turns[0].terms == ["send", "my", "invoice"]
