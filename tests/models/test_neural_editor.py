import random
from math import log

import pytest
import torch
from scipy.special import iv

from redraft.evaluation.bound import perplexity_bound
from redraft.models.beam import BeamSearch
from redraft.models.items import Exemplar, Item
from redraft.models.von_mises_fisher import divergence_from_uniform, sample_near
from redraft.slots.template import Template
from redraft.training.neighbours import MinHashNeighbours
from support.toys import VOCABULARY, A, B, make, train


@pytest.mark.parametrize(("kappa", "nats"), [(0, 0), (15, 0.861590), (25, 2.314181), (100, 22.840927)])
def test_the_divergence_from_the_prior(kappa, nats):
    assert divergence_from_uniform(kappa, 128) == pytest.approx(nats, abs=1e-5)


@pytest.mark.parametrize("kappa", [1, 25, 100])
def test_samples_lie_on_the_sphere_as_near_the_mean_as_they_should(kappa):
    torch.manual_seed(0)
    means = torch.nn.functional.normalize(torch.randn(4000, 16))
    samples = sample_near(means, kappa)
    assert torch.allclose(samples.norm(dim=1), torch.ones(4000), atol=1e-4)
    assert (samples * means).sum(dim=1).mean().item() == pytest.approx(iv(8, kappa) / iv(7, kappa), abs=0.015)


def test_minhash_finds_the_neighbours_nearest_first():
    texts = ["a b c d e f g h", "a b c d e f g x", "a b c d e f g h x", "a b p q r s t u", "z"]
    assert MinHashNeighbours([Template((text,)) for text in texts], 0.5)(Template((texts[0],)), 9) == [0, 2, 1]


@pytest.mark.parametrize(("kappa", "carries"), [(100, True), (0, False)])
def test_one_pairs_edit_applies_to_another_sentence(kappa, carries):
    def replace(rng):
        kept, (old, new) = rng.choice(A), rng.sample(B, 2)
        return Item(prototypes=[Exemplar([kept, old])]), [kept, new]

    model = train(make("neural_editor", kappa=kappa), replace, 100)
    edits = model.edits_between([[4, 8]] * 3, [[4, 9], [4, 10], [4, 11]])
    written = [found[0].tokens for found in BeamSearch(2, 4)(model, model.editing([[5, 8]] * 3, edits))]
    assert (written == [[5, 9], [5, 10], [5, 11]]) is carries


def test_the_bound_beats_the_language_model_only_where_there_are_prototypes():
    rng = random.Random(0)
    stems = [[4, *rng.sample(range(12, 36), 5)] for _ in range(40)]

    def ending(rng):
        stem = rng.choice(stems)
        return Item(prototypes=[Exemplar([*stem, rng.choice(B)])]), [*stem, rng.choice(B)]

    def templates(last):
        return [Template((VOCABULARY.decode([*stem, last]),)) for stem in stems]

    model = train(make("neural_editor", kappa=0, norm_noise=10.0), ending, 100)
    model.language_model = make("neural_editor").language_model  # untrained, so that only the editor can gain
    near = perplexity_bound(model, VOCABULARY, templates(8), templates(9))
    far = perplexity_bound(model, VOCABULARY, [Template(("other words",))], templates(9))
    assert (near.with_neighbours > 90, far.with_neighbours) == (True, 0)
    assert near.perplexity < near.language_model_perplexity / 4
    assert log(far.perplexity / far.language_model_perplexity) == pytest.approx(-log(0.7) / 8, abs=0.002)
