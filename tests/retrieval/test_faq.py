"""The FAQ reader and matcher. All samples are model-written."""

import csv
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redraft.conversations.faq import FaqEntry, read_faq
from redraft.errors import DataError
from redraft.retrieval.faq import FaqMatcher

DATA = Path(__file__).parents[2] / "benchmarks" / "faq_data"


@pytest.fixture(scope="module")
def shop():
    return FaqMatcher(read_faq(DATA / "shop_faq.csv"))


def answer(matcher, text, tags=()):
    found = matcher.match(text, tags)
    return found[0][0].answer if found and found[0][1] >= 0.5 else None


def test_answers_are_read_word_for_word(tmp_path):
    text = "Call <b>555-0100</b>.\n\nBest regards,\nThe Acme Team"
    path = tmp_path / "faq.csv"
    path.write_bytes(f'Question;Answer;Tags;Date\nPhone?;"{text}";"eu, uk";01/02/2026\n'.replace("\n", "\r\n").encode())
    assert read_faq(path) == [FaqEntry(question="Phone?", answer=text, tags=("eu", "uk"))]


def test_an_faq_can_be_conversations(tmp_path):
    path = tmp_path / "faq.jsonl"
    messages = [{"role": "user", "content": "Open?"}, {"role": "assistant", "content": "Always."}]
    path.write_text(f"{json.dumps({'messages': messages})}\n" * 2)
    assert read_faq(path) == [FaqEntry(question="Open?", answer="Always.")]
    path.write_text(json.dumps({"messages": messages[:1]}))
    with pytest.raises(DataError, match="no question with an answer"):
        read_faq(path)


def test_each_question_gets_its_own_answer_for_certain(shop):
    assert [shop.match(entry.question.upper())[0] for entry in shop.entries] == [(entry, 1.0) for entry in shop.entries]


@pytest.mark.parametrize("name", ["shop", "chinese"])
def test_most_rewordings_are_answered_and_near_misses_are_not(name):
    entries = read_faq(DATA / f"{name}_faq.csv")
    matcher = FaqMatcher(entries)
    with (DATA / f"{name}_prompts.csv").open(encoding="utf-8") as file:
        prompts = [row for row in csv.DictReader(file) if row["split"] == "dev"]
    right = [answer(matcher, row["prompt"]) == entries[int(row["rows"]) - 1].answer for row in prompts if row["rows"]]
    assert sum(right) >= 2 / 3 * len(right)
    assert [row["prompt"] for row in prompts if not row["rows"] and answer(matcher, row["prompt"])] == []


def test_a_question_is_found_at_the_end_of_a_long_email(shop):
    email = "We spent the weekend repainting the kitchen and the hall. " * 500 + "How can I track order 88213?"
    assert answer(shop, email) == answer(shop, "How can I track my order?")


def test_tags_narrow_the_entries():
    matcher = FaqMatcher(
        [
            FaqEntry(question="How much is shipping?", answer="Five euros.", tags=("eu", "web")),
            FaqEntry(question="How much is shipping?", answer="Four pounds.", tags=("uk", "web")),
        ]
    )
    assert answer(matcher, "How much is shipping?", ["uk", "web"]) == "Four pounds."
    assert answer(matcher, "What does shipping cost?", ["eu"]) == "Five euros."
    assert matcher.match("How much is shipping?", ["eu", "uk"]) == []


def test_an_answer_is_offered_once():
    entries = [FaqEntry(question=question, answer="At nine.") for question in ("When do you open?", "Opening hours?")]
    assert len(FaqMatcher(entries).match("when are you open")) == 1


def test_an_empty_faq_and_entries_without_words():
    assert FaqMatcher([]).match("Anyone there?") == []
    matcher = FaqMatcher([FaqEntry(question="👍", answer="🙂")])
    assert [answer(matcher, text) for text in ("👍", "👎", "hello", "")] == ["🙂", None, None, None]


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(exclude_categories=())))
def test_any_text_gives_ordered_confidences(shop, text):
    confidences = [confidence for _, confidence in shop.match(text)]
    assert confidences == sorted(confidences, reverse=True)
    assert all(0 < confidence <= 1 for confidence in confidences)
