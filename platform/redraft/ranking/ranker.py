"""The XGBoost ranker, and the calibrated confidence that its choice is close to what the agent would send."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import xgboost
from numpy.typing import NDArray
from pydantic import BaseModel

from redraft.conf.schema import RankConfig
from redraft.ranking.features import SONG_FEATURES
from redraft.ranking.grading import ECHO
from redraft.ranking.statistics import Matrix
from redraft.text.overlap import distinct

_PRIOR = "expected_filled_f1"  # the trees correct this, so that they need few examples to be of use
_FEW_LISTS = 500
_PREDICTABLE = 0.1  # the share of close replies above which repeating oneself is just being right
_MOST_PENALTY = 30
_COSTLY_PENALTY, _VARIED_ENOUGH = 14, 0.38  # a higher one loses so much fit that it is only for a lower distinct-2
_PADDING = 0.03  # the blandness charged for missing the expected length by as much again, and thrice for an echo
_JUDGED = 3  # candidates of each list that the confidence model learns from

_RANKING = {
    "objective": "rank:ndcg",
    "ndcg_exp_gain": False,
    "lambdarank_pair_method": "topk",
    "lambdarank_num_pair_per_sample": 4,
    "min_child_weight": 5,
    "eval_metric": "ndcg@4-",  # the minus keeps a list with nothing good in it from scoring 1
}


class GradedList(NamedTuple):
    names: tuple[str, ...]
    features: Matrix  # [candidates, features]
    merits: Matrix
    close: NDArray[np.bool_]
    wordings: Sequence[Sequence[str]]
    logged: Sequence[str]


class RankerHead(BaseModel):
    features: list[str]
    rerank: bool
    neighbour_weight: float  # see `_prior`
    matcher_weight: float = 8.0
    state_weight: float = 0.0
    blandness_penalty: float = 0.0  # see `_varied`
    slope: float = 1.0  # Platt scaling of the confidence model's logit
    intercept: float = 0.0


class Ranker:
    def __init__(self, head: RankerHead, scorer: xgboost.Booster, judge: xgboost.Booster) -> None:
        self.head, self.scorer, self.judge = head, scorer, judge
        for booster in (scorer, judge):
            booster.set_param({"nthread": 1})  # a batch is too small for threads to pay

    def matrix(self, columns: dict[str, Matrix]) -> Matrix:
        return np.array([columns[name] for name in self.head.features]).T

    def rank(self, lists: Sequence[Matrix]) -> list[tuple[NDArray[np.intp], Matrix]]:
        """For each list, its rows from best to worst, and the confidence of each row."""
        if not lists:
            return []
        ranked = _rank(self.scorer, self.head, lists)
        judged = np.concatenate([rows for _, rows in ranked])
        logits = _trees(self.judge, judged) + _prior_logit(judged, self.head)
        confidences = 1 / (1 + np.exp(-(self.head.slope * logits + self.head.intercept)))
        return list(zip((order for order, _ in ranked), _split(confidences, lists), strict=True))


def _trees(booster: xgboost.Booster, rows: Matrix) -> Matrix:
    """The sum of the trees alone. Giving XGBoost the prior as a base margin would double the cost of a call."""
    return np.asarray(
        booster.inplace_predict(rows, predict_type="margin", validate_features=False) - _intercept(booster)
    )


@lru_cache(maxsize=8)
def _intercept(booster: xgboost.Booster) -> float:
    row = np.zeros((1, booster.num_features()), np.float32)
    usual, bare = (
        booster.inplace_predict(row, predict_type="margin", base_margin=margin) for margin in (None, row[:, 0])
    )
    return float(usual[0] - bare[0])


def _split(rows: Matrix, lists: Sequence[Matrix]) -> list[Matrix]:
    return np.split(rows, np.cumsum([len(features) for features in lists[:-1]], dtype=int))


def _prior(features: Matrix, head: RankerHead) -> Matrix:
    """The score before any trees: the matcher's opinion, and how alike the prototype's situation was."""
    expected, alike = (features[:, head.features.index(name)] for name in (_PRIOR, "situation_match"))
    prior = head.matcher_weight * expected + head.neighbour_weight * alike
    return prior + head.state_weight * features[:, head.features.index("state_seen")] if head.state_weight else prior


def _prior_logit(features: Matrix, head: RankerHead) -> Matrix:
    """The confidence before any training: a reply that the matcher expects, to a message like one in the logs."""
    return np.asarray(
        5 * features[:, head.features.index(_PRIOR)] + 3 * features[:, head.features.index("best_message_match")] - 4
    )


def _rank(scorer: xgboost.Booster, head: RankerHead, lists: Sequence[Matrix]) -> list[tuple[NDArray[np.intp], Matrix]]:
    """Each list's order, and its rows as the confidence model sees them: with the score and its gap to the best."""
    stacked = np.concatenate(lists)
    stacked_scores = _trees(scorer, stacked) + _prior(stacked, head)
    if head.blandness_penalty:
        bland, length, echo = (stacked[:, head.features.index(name)] for name in ("blandness", "length_ratio", "echo"))
        stacked_scores -= head.blandness_penalty * (bland + _PADDING * (abs(length - 1) + 3 * (echo >= ECHO)))
    ranked = []
    for features, scores in zip(lists, _split(stacked_scores, lists), strict=True):
        order = np.argsort(-scores, kind="stable") if head.rerank else np.arange(len(scores))
        ranked.append((order, np.column_stack([features, scores, scores - scores.max()])))
    return ranked


def train_ranker(
    training: Sequence[GradedList],
    validation: Sequence[GradedList],
    config: RankConfig,
    seed: int,
    sampled: Sequence[GradedList] = (),
) -> Ranker:
    """With `sampled` lists, the order is that of a classifier trained on those alone, with Song et al.'s features."""
    names = list(training[0].names)
    # Small logs train a poor matcher, and there the nearest situation is the better guide.
    weight = 4 * _FEW_LISTS / (_FEW_LISTS + len(training))
    head = RankerHead(features=names, rerank=config.rerank, neighbour_weight=weight, state_weight=weight)
    shared = {
        "eta": config.learning_rate,
        "subsample": 0.8,
        "colsample_bytree": 0.6,
        "max_bin": 64,
        "seed": seed,
        "nthread": 1,
    }

    def merits(lists: Sequence[GradedList]) -> xgboost.DMatrix:
        features = np.concatenate([graded.features for graded in lists])
        labels = np.concatenate([graded.merits for graded in lists])
        sizes = [len(graded.merits) for graded in lists]
        return xgboost.DMatrix(features, labels, base_margin=_prior(features, head), group=sizes)

    settings = {**shared, **_RANKING, "max_depth": config.depth}
    if sampled:
        head = head.model_copy(update={"neighbour_weight": 0.0, "matcher_weight": 0.0, "state_weight": 0.0})
        # No tree splits on a column that is all zeros.
        masked = [one._replace(features=np.where(np.isin(names, SONG_FEATURES), one.features, 0)) for one in sampled]
        settings = {**shared, "objective": "binary:logitraw", "max_depth": config.depth, "colsample_bytree": 1.0}
        scorer = _boost(
            settings, merits(masked[len(masked) // 5 :]), merits(masked[: len(masked) // 5 + 1]), config.trees
        )
    else:
        scorer = _boost(settings, merits(training), merits(validation), config.trees)
        head = _varied(scorer, head, validation, config.variety * config.rerank)

    def outcomes(lists: Sequence[GradedList], top: int) -> xgboost.DMatrix:
        ranked = _rank(scorer, head, [graded.features for graded in lists])
        labels = [graded.close[order[:top]] for graded, (order, _) in zip(lists, ranked, strict=True)]
        judged = np.concatenate([rows[order[:top]] for order, rows in ranked])
        return xgboost.DMatrix(judged, np.concatenate(labels), base_margin=_prior_logit(judged, head))

    rising = [name in ("familiarity", "best_message_match", _PRIOR) for name in names] + [True, True]
    settings = {**shared, "objective": "binary:logistic", "max_depth": 3, "min_child_weight": 3}
    settings["monotone_constraints"] = str(tuple(map(int, rising)))
    judge = _boost(settings, outcomes(training, _JUDGED), outcomes(validation, _JUDGED), config.trees)
    chosen = outcomes(validation, 1)
    slope, intercept = _platt(judge.predict(chosen, output_margin=True), chosen.get_label())
    return Ranker(head.model_copy(update={"slope": slope, "intercept": intercept}), scorer, judge)


def _varied(scorer: xgboost.Booster, head: RankerHead, lists: Sequence[GradedList], variety: float) -> RankerHead:
    """Where replies cannot be predicted, the best F1 comes from a few long and bland ones. The penalty on those is the
    least that leaves the chosen replies `variety` as varied as the logged ones."""
    wanted = variety * distinct((graded.logged for graded in lists), 2)
    for penalty in range(_MOST_PENALTY + 1):
        head = head.model_copy(update={"blandness_penalty": float(penalty)})
        firsts = [order[0] for order, _ in _rank(scorer, head, [graded.features for graded in lists])]
        chosen = list(zip(lists, firsts, strict=True))
        is_predictable = np.mean([graded.close[first] for graded, first in chosen]) > _PREDICTABLE
        enough = wanted if penalty < _COSTLY_PENALTY else min(wanted, _VARIED_ENOUGH)
        if is_predictable or distinct((graded.wordings[first] for graded, first in chosen), 2) >= enough:
            break
    return head


def _boost(
    settings: dict[str, Any], training: xgboost.DMatrix, validation: xgboost.DMatrix, trees: int
) -> xgboost.Booster:
    stop = xgboost.callback.EarlyStopping(rounds=50, save_best=True)  # inplace_predict would use the later trees too
    return xgboost.train(
        settings, training, trees, evals=[(validation, "validation")], callbacks=[stop], verbose_eval=False
    )


def _platt(logits: Matrix, outcomes: Matrix) -> tuple[float, float]:
    """Fits `slope * logit + intercept`, drawn towards no change so that a few examples cannot swing it."""
    from scipy.optimize import minimize

    def loss(line: NDArray[np.float64]) -> float:
        scaled = line[0] * logits.astype(np.float64) + line[1]
        return float((np.logaddexp(0, scaled) - outcomes * scaled).sum() + 4 * (line[0] - 1) ** 2 + 2 * line[1] ** 2)

    slope, intercept = minimize(loss, [1.0, 0.0], bounds=[(0.1, None), (None, None)]).x
    return float(slope), float(intercept)
