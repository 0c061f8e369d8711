"""Each mechanism of the models that copy from facts, on a task that is solved with it and not without it."""

import pytest

from redraft.models.items import Item
from redraft.models.vocabulary import PAD
from support.toys import COPY, A, B, cells, decoded, make, solves, train

VALUE, MARKER, KEY, LINK = 36, 37, 38, 39


def after_the_marker(rng):
    """The cells are alike, and only their order tells which one is wanted."""
    history, place = [([VALUE], COPY + n) for n in range(4)], rng.randrange(4)
    history.insert(place, ([MARKER], PAD))
    return Item(history=cells(*history)), [COPY + place]


@pytest.mark.parametrize(("name", "learns"), [("hmn", True), ("hmn_cfo", False), ("mem2seq", False)])
def test_only_the_context_aware_memory_knows_the_order_of_words(name, learns):
    assert solves(train(make(name), after_the_marker), after_the_marker) is learns


def whole_sentence(rng):
    """A word of the vocabulary, a value from the question, and the value of the record that was asked for."""
    subjects, right = rng.sample(A, 3), rng.randrange(3)
    history = cells(([VALUE], COPY), ([subjects[right]], PAD))
    facts = cells(*(([KEY, subject], COPY + 1 + n) for n, subject in enumerate(subjects)))
    return Item(history=history, facts=facts), [20, COPY, 21, COPY + 1 + right]


@pytest.mark.parametrize("name", ["hmn", "hmn_cfo", "mem2seq", "coreqa"])
def test_each_word_comes_from_the_vocabulary_the_question_or_the_facts(name):
    assert solves(train(make(name), whole_sentence, 120), whole_sentence)


@pytest.mark.parametrize(("hops", "learns"), [(2, True), (1, False)])
def test_a_second_hop_follows_one_fact_to_another(hops, learns):
    def chained(rng):
        targets, pointed = rng.sample(B, 4), rng.randrange(4)
        facts = [([LINK, targets[pointed] + 10], PAD), *(([KEY, target], COPY + n) for n, target in enumerate(targets))]
        return Item(history=cells(([4], PAD)), facts=cells(*facts)), [COPY + pointed]

    assert solves(train(make("hmn", hops=hops), chained, 120), chained) is learns


def test_a_memory_that_lacks_the_fact_points_at_its_sentinel():
    def maybe_known(rng):
        asked, known = rng.choice(A[:2]), rng.choice(A[:2])
        item = Item(history=cells(([asked], PAD)), facts=cells(([KEY, known], COPY)))
        return item, [COPY if asked == known else 20]

    assert solves(train(make("hmn"), maybe_known, 100), maybe_known)


@pytest.mark.parametrize("coverage", [True, False])
def test_coreqa_lists_several_facts_without_repeating_one(coverage):
    values = [COPY, COPY + 1, COPY + 2]
    item = Item(history=cells(([4], PAD)), facts=cells(*(([KEY], value) for value in values)))
    model = train(make("coreqa", coverage=coverage), lambda rng: (item, rng.sample(values, 3)), 60)
    assert (sorted(decoded(model, [item])[0]) == values) is coverage
