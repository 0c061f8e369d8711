import numpy as np
import pytest

from redraft.conf.compose import compose_config
from redraft.ranking.ranker import GradedList, train_ranker
from redraft.ranking.statistics import _translation
from redraft.text.overlap import f1

NAMES = ("expected_filled_f1", "best_message_match", "familiarity", "situation_match", "state_seen", "clue")


def lists(count, seed):
    """The prior says nothing here; a candidate is close with the probability that its clue gives."""
    rng, made = np.random.default_rng(seed), []
    for _ in range(count):
        clue = rng.random(8) * rng.random()
        features = np.column_stack([np.full(8, 0.4), np.full(8, 0.5), *np.ones((3, 8)), clue]).astype(np.float32)
        made.append(GradedList(NAMES, features, clue.astype(np.float32), rng.random(8) < clue, [()] * 8, ()))
    return made


def test_the_ranker_finds_the_clue_and_its_confidence_is_calibrated():
    ranker = train_ranker(lists(1500, 0), lists(500, 1), compose_config().rank, seed=0)
    test = lists(500, 2)
    rankings = ranker.rank([graded.features for graded in test])
    chosen = np.array(
        [(g.merits[order[0]], g.merits.max(), p[order[0]]) for g, (order, p) in zip(test, rankings, strict=True)]
    )
    assert np.mean(chosen[:, 1] - chosen[:, 0]) < 0.02
    assert np.mean(np.abs(chosen[:, 2] - chosen[:, 0])) < 0.07


@pytest.mark.parametrize(("predictable", "variety", "first"), [(False, 0.6, 1), (False, 0.0, 0), (True, 0.6, 0)])
def test_only_in_open_chat_a_bland_reply_gives_way_to_a_slightly_worse_one(predictable, variety, first):
    names, features = (
        (*NAMES[:5], "blandness", "length_ratio", "echo"),
        np.array([[0.2] * 8, [0.2] * 5 + [0, 0.2, 0]], np.float32),
    )
    merits, close = np.array([0.2, 0.19], np.float32), np.array([predictable, False])
    graded = [
        GradedList(names, features, merits, close, [["me", "too"], ["my", f"w{n}"]], ["a", f"w{n}"]) for n in range(200)
    ]
    ranker = train_ranker(graded, graded, compose_config([f"rank.variety={variety}"]).rank, seed=0)
    assert ranker.rank([features])[0][0][0] == first


def test_f1_counts_repeats_and_weights():
    assert f1(["a", "a", "b"], ["a", "c"]) == pytest.approx(2 / 5)
    assert f1(["a", "b"], ["a", "c"], {"a": 3, "b": 1, "c": 1}.get) == pytest.approx(6 / 8)
    assert f1([], []) == 0


def test_translation_learns_which_word_answers_which():
    table = _translation([[0, 1], [0], [1]], [[2, 3], [2], [3]], 4)
    assert table[0, 2] > 0.9 < table[1, 3]
