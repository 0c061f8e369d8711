"""The work of reading a conversation is linear in its size, and stops at a deadline."""

import sys

import pytest

from redraft.core.deadline import Deadline, DeadlineExceededError, apply_deadline, check_deadline
from redraft.text.phrases import Phrases
from redraft.text.tokens import tokens
from support.logs import parsed


def count_python_calls(function, *arguments):
    """A measure of work that, unlike time, is the same on every run."""
    call_count = 0

    def count_call(frame, event, argument):
        nonlocal call_count
        call_count += event == "call"

    sys.setprofile(count_call)
    try:
        function(*arguments)
    finally:
        sys.setprofile(None)
    return call_count


@pytest.mark.parametrize(
    "make_turns",
    [
        lambda size: [", ".join("Zq " * length for length in range(1, size)), "Zq " * 50 * size],
        lambda size: ["Zorb and order shipped, " * 10 * size],
    ],
    ids=["nested names", "names among known phrases"],
)
def test_work_per_character_does_not_grow_with_size(reader, make_turns):
    lexicon = reader.lexicon.model_validate(reader.lexicon.model_dump() | {"phrases": {"shipped": "status"}})
    read, calls_per_character = type(reader)(lexicon).read, []
    for size in (10, 10, 40):  # the first run loads the dictionary
        turns = make_turns(size)
        calls_per_character.append(count_python_calls(read, parsed(*turns)) / len("".join(turns)))
    assert calls_per_character[2] < 1.5 * calls_per_character[1]


def test_phrases_of_any_length_are_found():
    phrases = [tuple("abcdefgh"[:length]) for length in (1, 4, 5, 8)]
    matches = Phrases([*phrases, tuple("abcdx")]).find(tokens("z a b c d e f g h z"))
    assert sorted(matches) == [(2, 1 + 2 * len(phrase), phrase) for phrase in phrases]


@pytest.mark.parametrize(
    "conversation",
    [parsed("Hello"), parsed({"order": 1}), parsed(facts=[{"order": 1}]), parsed(persona=["i am 30"])],
    ids=["message", "tool result", "facts", "persona"],
)
def test_reading_stops_at_an_expired_deadline(reader, conversation):
    with apply_deadline(Deadline(0)), pytest.raises(DeadlineExceededError):
        reader.read(conversation)


def test_decoding_stops_at_an_expired_deadline(shop):
    drafter = shop.drafters[0]
    requests = drafter.requests([shop.retriever([parsed("Can I return this?")])[0].found], 1)
    with apply_deadline(Deadline(0)), pytest.raises(DeadlineExceededError) as raised:
        drafter.n_best(requests)
    assert raised.traceback[-2].path.name == "beam.py"


def test_deadline_applies_only_within_its_block_and_can_be_cancelled():
    with apply_deadline(deadline := Deadline(3600)):
        check_deadline()
        deadline.cancel()
        with apply_deadline(None):
            check_deadline()
        with pytest.raises(DeadlineExceededError):
            check_deadline()
    check_deadline()
