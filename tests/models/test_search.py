"""Beam search, and reranking its lists by mutual information."""

import numpy as np
import pytest
import torch

from redraft.models.beam import BeamSearch
from redraft.models.generator import Hypothesis
from redraft.models.items import Item
from redraft.models.mmi import Mmi, MmiWeights
from redraft.slots.template import Template
from redraft.training.mert import NBest, tune_weights
from support.toys import VOCABULARY, A, decoded, make, settings_of, situation, train

ITEM, SHORT, LONG = Item(turns=[[4]]), [5], [6, 7, 8, 9]


@pytest.fixture(scope="module")
def model():
    return train(make("seq2seq"), lambda rng: (ITEM, SHORT if rng.random() < 0.65 else LONG), steps=50)


def searched(model, **settings):
    return BeamSearch(**{"beam": 3, "max_length": 8, "keep": 2} | settings)(model, model.encode([ITEM]))[0]


def test_an_n_best_list_has_the_models_own_scores(model):
    for hypothesis in searched(model):
        assert hypothesis.total == pytest.approx(-model.surprisal([ITEM], [hypothesis.tokens]).sum().item(), abs=1e-4)


@pytest.mark.parametrize(("penalty", "order"), [(0, [SHORT, LONG]), (2, [LONG, SHORT])])
def test_the_length_penalty_favours_long_replies(model, penalty, order):
    assert [hypothesis.tokens for hypothesis in searched(model, length_penalty=penalty)] == order


def test_a_list_can_be_spread_over_lengths(model):
    lengths = [len(hypothesis.tokens) for hypothesis in searched(model, beam=12, keep=4, per_length=1)]
    assert len(set(lengths)) == 4


def test_a_reply_past_the_length_limit_is_dropped_and_not_cut():
    model = train(make("seq2seq"), lambda _: (ITEM, LONG), steps=30, size=2)
    assert [decoded(model, [ITEM], beam=1, max_length=limit) for limit in (4, 3)] == [[LONG], [None]]


def test_sampling_follows_the_model(model):
    torch.manual_seed(0)
    draws = BeamSearch(1, 8, sample=True)(model, model.encode([ITEM] * 400))
    expected = (-model.surprisal([ITEM], [SHORT]).sum()).exp().item()
    assert np.mean([found[0].tokens == SHORT for found in draws if found]) == pytest.approx(expected, abs=0.08)


@pytest.mark.parametrize(("weights", "winner"), [((0, 0), "w30"), ((1, 0), "w15"), ((0, 1), "w30 w30")])
def test_mmi_prefers_the_reply_that_predicts_the_message(weights, winner):
    def reply_to_message(rng):  # w30 answers anything
        message = rng.choice(A)
        return Item(turns=[[rng.choice([30, message + 10])]]), [message]

    mmi = Mmi(settings_of("seq2seq"), train(make("seq2seq"), reply_to_message, 40), VOCABULARY, MmiWeights(*weights))
    hypotheses = {"w30": Hypothesis([30], -1.0), "w15": Hypothesis([15], -1.5), "w30 w30": Hypothesis([30, 30], -1.8)}
    chosen = mmi.best(situation("w5"), list(hypotheses.values()), [Template((text,)) for text in hypotheses])
    assert list(hypotheses)[chosen] == winner


def test_mert_finds_the_only_interval_in_which_every_list_is_right():
    right, wrong = list("abcde"), list("vwxyz")
    lists = [
        NBest(np.array([[0.0, 0.0], [-2.0, 1.0]]), [wrong, right], right),  # right above 2
        NBest(np.array([[0.0, 0.0], [-3.0, 1.0]]), [right, wrong], right),  # and below 3
    ]
    assert tune_weights(lists, seed=0) == [2.5]
