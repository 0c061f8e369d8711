"""Each metric against a reference implementation, or a value worked out here."""

import math

import numpy as np
import pytest
import sacrebleu
from rouge_score.rouge_scorer import RougeScorer

from redraft.errors import DataError
from redraft.evaluation.cases import Case, Sample
from redraft.evaluation.embeddings import embedding_scores, read_vectors, train_vectors
from redraft.evaluation.measures import Bootstrap, mean, perplexity
from redraft.evaluation.scoring import Output, Scorer, TermLists
from redraft.evaluation.terms import as_terms, mentioned
from support.logs import parsed

LOGGED = ["please restart the router and then try again", "your parcel left our depot this morning", "you are welcome"]
OURS = ["please restart the modem and try again", "your parcel left our depot today", "you are welcome"]


def scores(ours=OURS, logged=LOGGED, conversations=(0, 0, 1), lists=None, stored=(), **prompt):
    cases = [Case(parsed("hi", **prompt), text, n) for text, n in zip(logged, conversations, strict=False)]
    scorer = Scorer(Sample(cases, is_whole=True), stored, {}, lists or TermLists())
    return scorer.scores([Output(text, wording=text) for text in ours], {})


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_bleu_is_sacrebleus(order):
    reference = sacrebleu.BLEU(tokenize="none", smooth_method="none", max_ngram_order=order)
    assert getattr(scores(), f"bleu{order}") == pytest.approx(reference.corpus_score(OURS, [LOGGED]).score, abs=0.05)


@pytest.mark.parametrize(("ours", "theirs"), [("rouge1", "rouge1"), ("rouge2", "rouge2"), ("rouge_l", "rougeL")])
def test_rouge_is_rouge_scores(ours, theirs):
    reference = [RougeScorer([theirs]).score(*pair)[theirs].fmeasure for pair in zip(LOGGED, OURS, strict=True)]
    assert getattr(scores(), ours) == pytest.approx(100 * np.mean(reference), abs=0.05)


def test_chinese_is_scored_by_character():
    assert scores(["今天下雨"], ["明天下雨"]).rouge1 == 75


def test_f1_variety_originality_and_accuracy():
    result = scores(stored={"you are welcome"})
    assert result.f1 == pytest.approx(100 * (12 / 15 + 10 / 13 + 1) / 3, abs=0.05)
    assert (result.originality, result.response_accuracy, result.dialogue_accuracy) == (66.7, 33.3, 50)
    repeated = scores(["a b a b", "a c"], ["x", "y"])
    assert (repeated.distinct1, repeated.distinct2) == (50, 75)


def test_the_two_entity_f1s_differ_on_an_entity_invented_where_none_was_wanted():
    lists = TermLists(entities=as_terms(["new york", "york", "10 am"]), activities=as_terms(["drive", "fly"]))
    ours, logged = ["fly to New York at 10am", "near york"], ["drive or fly to new york and Oslo", "bye"]
    result = scores(ours, logged, lists=lists, facts=[{"city": "Oslo"}])
    assert (result.entity_f1_per_response, result.entity_f1_micro, result.activity_f1) == (50, 40, 66.7)
    assert mentioned("new york", lists.entities) == {("new", "york")}


def test_embedding_average_extrema_and_greedy():
    vectors = {"a": np.array([1.0, 0.0]), "b": np.array([0.6, -0.8]), "c": np.array([0.0, -1.0])}
    average, extrema, greedy = embedding_scores(["a", "b", "unknown"], ["c"], vectors)
    assert average == pytest.approx(0.8 / math.hypot(1.6, 0.8))
    assert extrema == pytest.approx(0.8 / math.hypot(1.0, 0.8))
    assert greedy == pytest.approx(((0 + 0.8) / 2 + 0.8) / 2)
    assert (embedding_scores([], ["c"], vectors), embedding_scores(["a"], [], vectors)) == ((0, 0, 0), (None, None, 0))


def test_vectors_come_from_a_file_or_from_the_corpus(tmp_path):
    (tmp_path / "v.txt").write_text("3 2\nTea 1 0\ntea 5 5\ncar 0 1\n")
    assert {word: list(v) for word, v in read_vectors(tmp_path / "v.txt", {"tea"}).items()} == {"tea": [1, 0]}
    (tmp_path / "v.txt").write_text("tea 1 0\ncar 0\n")
    with pytest.raises(DataError, match="line 2: expected a word and 2 numbers"):
        read_vectors(tmp_path / "v.txt", {"car"})
    trained = train_vectors([["tea", "cup"], ["tea", "cup", "milk"], ["car", "road"]])
    assert trained["tea"] @ trained["cup"] > 0.9 > 0.1 > trained["tea"] @ trained["car"]


def test_perplexity_is_per_token():
    assert perplexity([(math.log(2), 1), (3 * math.log(32), 3)]).value == pytest.approx(16)


@pytest.mark.parametrize("turns", [1, 4])
def test_the_interval_is_that_of_conversations_however_many_turns_repeat_them(turns):
    low, high = Bootstrap(np.repeat(range(400), turns)).interval(mean(np.repeat([0, 1] * 200, turns).tolist()))
    assert (low, high) == pytest.approx((50 - 1.96 * 2.5, 50 + 1.96 * 2.5), abs=0.8)
