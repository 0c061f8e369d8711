import pytest

from redraft.conf.compose import compose_config
from redraft.models.items import Item
from redraft.training.data import TrainingData
from redraft.training.job import VALIDATIONS, Job
from redraft.training.loop import train_here
from redraft.training.neighbours import mine_neighbours
from support.toys import make

REPLIES = ["a b c d", "a b c e", "a b x y", "a p q r", "d c b a", "z"]


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [([], {1, 2}), (["min_jaccard=0.1", "max_jaccard=0.4"], {2, 3}), (["max_jaccard=1", "pool=1"], {4})],
)
def test_prototypes_are_the_best_matches_inside_the_band(overrides, expected):
    config = compose_config([f"generator.editor.{override}" for override in overrides]).generator["editor"]
    neighbours = mine_neighbours(REPLIES, 40, range(len(REPLIES))).in_band(config)
    assert (set(neighbours[0]), neighbours[-1]) == (expected, [])


def job(validation_reply, *overrides, new_model=lambda: make("seq2seq")):
    items, targets = [Item([[4]]), Item([[5]])] * 96 + [Item([[4]])], [[4, 5], [4, 6]] * 96 + [validation_reply]
    train = compose_config(["train.max_epochs=2", *overrides]).train
    return Job("toy", new_model, TrainingData(items, targets, range(192), [192]), train, 0)


def test_training_validates_as_it_goes_and_ends_with_the_best():
    seen = []
    best = train_here(job([4, 5]), seen.append).validation
    assert len(seen) == VALIDATIONS
    assert best.loss == min(validation.loss for validation in seen) < seen[0].loss / 2


def test_training_stops_early_when_validation_worsens():
    seen = []
    best = train_here(job([7, 7], "train.patience=2"), seen.append).validation
    assert len(seen) < VALIDATIONS
    assert best == seen[-3]


def test_a_last_stage_is_reached_and_kept_even_if_validation_worsens():
    def staged():
        model = make("seq2seq")
        model.last_stage = 0.8
        return model

    assert train_here(job([7, 7], "train.patience=2", new_model=staged), lambda _: None).validation.progress >= 0.8


def test_the_time_budget_ends_training():
    validation, weights, _ = train_here(job([4, 5], "train.minutes=1e-9"), lambda _: None)
    assert validation.epochs < 0.1
    assert weights
