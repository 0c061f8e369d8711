"""What every registered generator must do. The pretrained one decodes in its own way, and has its own tests."""

import itertools
from pathlib import Path

import pytest
import torch

import redraft.conf
from redraft.conf.compose import compose_config
from redraft.models.generator import Generator
from redraft.models.registry import GENERATORS, new_generator
from redraft.models.vocabulary import END, START, UNK
from redraft.storage.weights import weights_of, with_weights
from support.toys import ITEMS, TARGETS, VOCABULARY, decoded, make, train

CHOICES = sorted(path.stem for path in Path(redraft.conf.__file__).with_name("generator").glob("*.yaml"))


def fitted(name, items, targets):
    cases = itertools.cycle(zip(items, targets, strict=True))
    return train(make(name), lambda _: next(cases), steps=70, size=len(items) + 1)


@pytest.fixture(scope="module", params=[name for name, model in GENERATORS.items() if issubclass(model, Generator)])
def name(request):
    return request.param


@pytest.fixture(scope="module")
def overfitted(name):
    return fitted(name, ITEMS, TARGETS)


def test_overfits_a_batch(overfitted):
    assert decoded(overfitted, ITEMS) == TARGETS


def test_survives_save_and_load(name, overfitted):
    loaded = with_weights(make(name), weights_of(overfitted))
    assert torch.equal(loaded.surprisal(ITEMS, TARGETS), overfitted.surprisal(ITEMS, TARGETS))


def test_ignores_padding(name):
    model = make(name)
    alone = torch.cat([model.surprisal([item], [target]) for item, target in zip(ITEMS, TARGETS, strict=True)])
    assert torch.allclose(model.surprisal(ITEMS, TARGETS), alone, atol=1e-4)


def test_decodes_step_by_step_as_it_scores_whole_with_probabilities_that_sum_to_one(name):
    model, losses = make(name), []
    state = model.encode(ITEMS[:1])
    for previous, token in itertools.pairwise([START, *TARGETS[0], END]):
        step, state = model.decode(torch.tensor([[[previous]]]), state)
        log_probabilities = model.log_probabilities(step, state).flatten()
        assert log_probabilities.exp().sum().item() == pytest.approx(1, abs=1e-4)
        losses.append(-log_probabilities[token])
    assert torch.allclose(torch.stack(losses), model.surprisal(ITEMS[:1], TARGETS[:1]), atol=1e-4)


def test_all_hypotheses_of_all_sources_take_each_step_in_one_call(overfitted, monkeypatch):
    shapes, decode = [], overfitted.decode
    monkeypatch.setattr(
        overfitted, "decode", lambda tokens, state: shapes.append(tokens.shape) or decode(tokens, state)
    )
    decoded(overfitted, ITEMS, beam=4)
    assert shapes[:2] == [(3, 1, 1), (3, 4, 1)]
    assert len(shapes) == 1 + max(map(len, TARGETS))


def test_the_unknown_word_is_never_written(name):
    (written,) = decoded(fitted(name, ITEMS[1:2] * 3, [[6, UNK], [6, UNK], [6, 7]]), ITEMS[1:2])
    assert UNK not in (written or [])


@pytest.mark.parametrize("choice", [choice for choice in CHOICES if choice not in ("auto", "none", "pretrained")])
def test_every_choice_makes_a_model_under_its_own_name(choice):
    ((name, settings),) = compose_config([f"generator={choice}"]).generator.items()
    assert name == choice.removesuffix("_paper")
    assert new_generator(settings, VOCABULARY).eval().surprisal(ITEMS, TARGETS).isfinite().all()
