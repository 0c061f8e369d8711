"""Each mechanism of the persona models, on a task that is solved with it and not without it."""

import random

import numpy as np
import pytest
import torch

from redraft.building.profiles import value_position
from redraft.conf.compose import compose_config
from redraft.conversations.voice import Voice
from redraft.models.items import Item, ProfileReading
from redraft.models.views import Prompt, view_of
from redraft.models.vocabulary import UNK
from redraft.persona.memory import ProfileMemory, Query
from redraft.persona.recall import Recall
from redraft.retrieval.pairs import Pair
from redraft.slots.template import Template
from redraft.text.word_vectors import SIZE
from support.toys import (
    COPY,
    VOCABULARY,
    A,
    accuracy,
    best,
    decoded,
    drawn,
    make,
    settings_of,
    situation,
    solves,
    train,
)


def own_word(rng):
    speaker = rng.choice([1, 1, 1, 2, 3, 4])
    return Item([[4]], speakers=(speaker, rng.randint(1, 4))), [10 + speaker]


def word_for_a_pair(rng):
    speakers = rng.randint(1, 2), rng.randint(1, 4)
    return Item([[4]], speakers=speakers), [10 * speakers[0] + speakers[1]]


@pytest.mark.parametrize(
    ("name", "changes", "task", "learns"),
    [
        ("speaker", {}, own_word, True),
        ("speaker", {"anonymous": 1.0}, own_word, False),
        ("speaker_addressee", {}, word_for_a_pair, True),
        ("speaker", {}, word_for_a_pair, False),
    ],
)
def test_speaker_vectors_carry_who_speaks_and_to_whom(name, changes, task, learns):
    assert solves(train(make(name, **changes), task, 90), task) is learns


def test_an_unknown_speaker_gets_the_commonest_voice():
    assert VOCABULARY.encode_speaker("someone new") == 0
    assert decoded(train(make("speaker"), own_word, 60), [Item([[4]])]) == [[11]]


@pytest.mark.parametrize(
    ("name", "changes", "read"),
    [
        ("seq2seq", {}, []),
        ("seq2seq", {"persona": "own"}, [5]),
        ("generative_memory", {"persona": "partner"}, [6]),
        ("generative_memory", {"persona": "both"}, [6, 5]),
        ("retnref", {}, [5]),
        ("retnref_plus", {}, []),
    ],
)
def test_whose_persona_goes_in_front(name, changes, read):
    prompt = Prompt(situation("w4"), Voice(persona=["w5"], partner_persona=["w6"]))
    item = view_of(settings_of(name, **changes), VOCABULARY).item(prompt)
    assert [word for word in item.source if word != UNK] == [*read, 4]


@pytest.mark.parametrize("has_memory", [True, False])
def test_the_generative_memory_recalls_the_sentence_that_was_asked_about(has_memory):
    def asked_about(rng):
        topics, answers, right = rng.sample(A, 2), rng.sample(range(12, 20), 2), rng.randrange(2)
        persona = list(map(list, zip(topics, answers, strict=True)))
        return Item([[topics[right]]], persona=persona if has_memory else []), [answers[right]]

    assert solves(train(make("generative_memory"), asked_about, 150), asked_about) is has_memory


TOPICS = {"pet": ["dog", "cat", "horse", "snake"], "job": ["nurse", "pilot", "baker", "judge"]}


def new_memory(*overrides):
    torch.manual_seed(0)
    return ProfileMemory(compose_config(overrides).memory, [*TOPICS, *TOPICS["pet"], *TOPICS["job"]]).eval()


@pytest.mark.parametrize("has_persona", [True, False])
def test_the_ranking_memory_attends_to_the_sentence_that_was_asked_about(has_persona):
    def asked_about(rng):
        persona, topic = {topic: rng.choice(words) for topic, words in TOPICS.items()}, rng.choice([*TOPICS])
        return Query([[], [], [topic]], list(persona.items()) if has_persona else []), [persona[topic]]

    memory, replies = train(new_memory(), asked_about, 40, size=8), [[w] for words in TOPICS.values() for w in words]
    queries, targets = drawn(asked_about, 100, random.Random(1))
    chosen = (memory.queries(queries).detach().numpy() @ memory.reply_vectors(replies).T).argmax(axis=1)
    hits = np.mean([replies[row] == target for row, target in zip(chosen, targets, strict=True)])
    assert hits > 0.9 if has_persona else hits < 0.5


@pytest.mark.parametrize(("choice", "reply"), [("key_value", "kettle"), ("profile", "umbrellas")])
def test_the_second_hop_finds_the_reply_to_a_like_message(choice, reply):
    exchanges = {"umbrella": "kettle", "violin": "umbrellas"}
    pairs = [Pair(asked, said, said, asked, "", "", None, 1, None, None) for asked, said in exchanges.items()]
    recall = Recall(
        new_memory(f"memory={choice}", "memory.keys=1", *["memory.second_hop=2"] * (choice != "profile")), pairs
    )
    _, rows = recall(situation("umbrella"), Voice(), [], ())
    assert pairs[rows[0]].template == reply


@pytest.mark.parametrize(
    ("reply", "value", "stated"),
    [
        ("i am a bus driver now", "bus driver", " bus driver"),
        ("mostly i like reading novels", "read", " reading"),
        ("i like swimming", "read", None),
    ],
)
def test_the_position_detector_finds_the_value_or_the_word_most_like_it(reply, value, stated):
    pieces = Template((reply,)).pieces
    span = value_position(pieces, value, reply)
    assert (span and "".join(pieces[slice(*span)])) == stated


def profile_question(rng):
    """Messages 4 and 5 ask for the keys 36 and 37. Message 6 looks like 4, and asks for nothing."""
    message, keys = rng.choice([4, 5, 6, 7]), rng.sample([36, 37], 2)
    signals = (
        np.array([[key == {4: 36, 5: 37, 6: 36}.get(message), 0, 0, 0, 0, 1, 1] for key in keys], np.float32) * 0.95
    )
    reading = ProfileReading([message], keys, signals, np.zeros((2, SIZE), np.float32), asked=-1)
    if message > 5:
        return Item([[message]], profile=reading), [20]
    entry, before = keys.index(message + 32), [message + 4, 12]
    return Item([[message]], profile=reading._replace(asked=entry, stated=(entry, 2, 3))), [*before, COPY + entry, 13]


def with_unknown_values(rng):
    item, target = profile_question(rng)
    return item, [min(token, 35) for token in target]


def test_the_profile_model_detects_the_key_and_writes_outwards_from_its_value():
    model = train(make("profile"), with_unknown_values, 100, progress=(0, 1))
    assert solves(model, profile_question)
    items, targets = drawn(profile_question, 20, random.Random(1))
    assert [found.certainty is None for found in best(model, items)] == [target == [20] for target in targets]


def test_an_untrained_detector_takes_a_like_message_for_a_question():
    model = make("profile")
    model.detector.loss = lambda readings, padded: 0
    assert accuracy(train(model, with_unknown_values, 100, progress=(0, 1)), profile_question) < 0.85


@pytest.mark.parametrize(("progress", "teaches"), [(0.0, True), (0.9, False)])
def test_general_replies_teach_the_bidirectional_decoder_only_in_the_first_stage(progress, teaches):
    model, (items, targets) = make("profile"), drawn(profile_question, 40, random.Random(0))
    general = [row for row, target in enumerate(targets) if target == [20]]
    model([items[row] for row in general], [targets[row] for row in general], progress).backward()
    assert (model.backwards.readout.weight.grad is not None) is teaches
