"""Scores one system's replies against the logged ones."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from redraft.evaluation.cases import Sample
from redraft.evaluation.embeddings import Vectors, embedding_scores
from redraft.evaluation.measures import Bootstrap, Measure, mean, ratio
from redraft.evaluation.terms import Term, fact_terms, mentioned, micro_f1, per_response_f1
from redraft.text.bleu import bleu, bleu_statistics
from redraft.text.overlap import distinct, f1, idf_of
from redraft.text.tokens import words

_ROUGE = {"rouge1": "rouge1", "rouge2": "rouge2", "rougeL": "rouge_l"}
_ROUGE_WORDS = 400  # its longest common subsequence takes quadratic time


class Output(NamedTuple):
    text: str = ""
    wording: str = ""  # its template's words, by which it is known among the stored replies; none if it is curated
    source: str = ""  # the text that it was made from


class Scores(BaseModel):
    """Percentages, but for perplexity and latency. None is a metric that does not apply."""

    f1: float
    content_f1: float
    bleu1: float
    bleu2: float
    bleu3: float
    bleu4: float
    rouge1: float
    rouge2: float
    rouge_l: float
    embedding_average: float
    embedding_extrema: float
    embedding_greedy: float
    distinct1: float
    distinct2: float
    originality: float
    response_accuracy: float
    dialogue_accuracy: float | None = None
    entity_f1_per_response: float | None = None
    entity_f1_micro: float | None = None
    activity_f1: float | None = None
    perplexity: float | None = None
    hits_at_1: float | None = None
    copied: float | None = None  # how often a generator's output is one of its prototypes, unchanged
    wins: float | None = None  # how often this member's candidate came first
    latency_ms: float | None = None
    intervals: dict[str, tuple[float, float]] = {}  # 95%, by bootstrap


@dataclass(frozen=True)
class TermLists:
    entities: set[Term] = field(default_factory=set)
    activities: set[Term] = field(default_factory=set)


class _SplitWords:
    def tokenize(self, text: str) -> list[str]:
        return text.split()[:_ROUGE_WORDS]


class Scorer:
    def __init__(self, sample: Sample, stored: Collection[str], vectors: Vectors, lists: TermLists) -> None:
        """`stored` has the wording of every reply that the model learned from."""
        from rouge_score.rouge_scorer import RougeScorer  # slow to import

        self._sample, self._stored, self._vectors, self._lists = sample, stored, vectors, lists
        cases = sample.cases
        self._names = [{word for m in case.prompt.messages for word in words(m.name or "")} for case in cases]
        self._logged = self._words([case.logged for case in cases])
        self._idf = idf_of(self._logged)
        self._facts = [fact_terms(case.prompt) for case in cases]
        self._rouge = RougeScorer(list(_ROUGE), tokenizer=_SplitWords())
        self._bootstrap = Bootstrap([case.conversation for case in cases])

    def f1s(self, texts: Sequence[str]) -> list[float]:
        return list(map(f1, self._words(texts), self._logged))

    def scores(self, outputs: Sequence[Output], extra: Mapping[str, Measure], latency: float | None = None) -> Scores:
        texts = [output.text for output in outputs]
        replies = self._words(texts)
        measures = self._overlap(replies) | self._accuracy(texts) | self._terms(texts) | dict(extra)
        measures["originality"] = mean([bool(one.wording) and one.wording not in self._stored for one in outputs])
        figures = {name: measure.value for name, measure in measures.items()}
        for n in (1, 2):  # resampling repeats replies, which would lower these, so they have no interval
            figures[f"distinct{n}"] = 100 * distinct(replies, n)
        intervals = {name: np.round(self._bootstrap.interval(one), 1).tolist() for name, one in measures.items()}
        rounded = {name: round(float(figure), 1) for name, figure in figures.items()}
        return Scores.model_validate(rounded | {"latency_ms": latency and round(latency, 1), "intervals": intervals})

    def _overlap(self, replies: list[list[str]]) -> dict[str, Measure]:
        pairs = list(zip(replies, self._logged, strict=True))
        counts = np.array([bleu_statistics(*pair) for pair in pairs])
        rouges = [self._rouge.score(" ".join(logged), " ".join(reply)) for reply, logged in pairs]
        average, extrema, greedy = zip(*(embedding_scores(*pair, self._vectors) for pair in pairs), strict=True)
        return {
            "f1": mean([f1(*pair) for pair in pairs]),
            "content_f1": mean([f1(*pair, self._idf) for pair in pairs]),
            **{f"bleu{order}": Measure(counts, partial(bleu, order=order)) for order in (1, 2, 3, 4)},
            **{ours: mean([rouge[theirs].fmeasure for rouge in rouges]) for theirs, ours in _ROUGE.items()},
            "embedding_average": mean(average),
            "embedding_extrema": mean(extrema),
            "embedding_greedy": mean(greedy),
        }

    def _accuracy(self, texts: Sequence[str]) -> dict[str, Measure]:
        cases = self._sample.cases
        right = [text.split() == case.logged.split() for text, case in zip(texts, cases, strict=True)]
        measures = {"response_accuracy": mean(right)}
        if self._sample.is_whole:  # each conversation is counted at one of its turns
            spoiled = {case.conversation for case, is_right in zip(cases, right, strict=True) if not is_right}
            counted = {case.conversation: turn for turn, case in enumerate(cases)}
            counts = np.array([counted[case.conversation] == turn for turn, case in enumerate(cases)])
            measures["dialogue_accuracy"] = ratio(counts & [case.conversation not in spoiled for case in cases], counts)
        return measures

    def _terms(self, texts: Sequence[str]) -> dict[str, Measure]:
        both, measures = (texts, [case.logged for case in self._sample.cases]), {}
        if self._lists.entities or any(self._facts):
            ours, logged = (
                [mentioned(text, self._lists.entities, facts) for text, facts in zip(side, self._facts, strict=True)]
                for side in both
            )
            measures = {
                "entity_f1_per_response": per_response_f1(ours, logged),
                "entity_f1_micro": micro_f1(ours, logged),
            }
        if self._lists.activities:
            ours, logged = ([mentioned(text, self._lists.activities) for text in side] for side in both)
            measures["activity_f1"] = per_response_f1(ours, logged)
        return measures

    def _words(self, texts: Sequence[str]) -> list[list[str]]:
        """Naming the person one speaks to earns nothing."""
        return [[w for w in words(text) if w not in names] for text, names in zip(texts, self._names, strict=True)]
