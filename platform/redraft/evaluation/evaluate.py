"""Scores a model, and each of its members, against logged replies."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel, Field

from redraft.batching import batches
from redraft.conversations.answer import Answer
from redraft.evaluation import latency
from redraft.evaluation.alone import Alone
from redraft.evaluation.bound import Bound, perplexity_bound
from redraft.evaluation.cases import Sample
from redraft.evaluation.embeddings import Vectors, read_vectors, train_vectors
from redraft.evaluation.ensemble import answer_all
from redraft.evaluation.hits import Contest
from redraft.evaluation.leakage import share_seen
from redraft.evaluation.measures import Measure, mean
from redraft.evaluation.scoring import Output, Scorer, Scores, TermLists
from redraft.models.neural_editor import NeuralEditor
from redraft.pipeline.model import Model
from redraft.policy.rules import LOW_CONFIDENCE
from redraft.slots.template import parse_template
from redraft.text.tokens import words

PROTOTYPE = "bm25"

_SAMPLES = 12
_WORTH_A_WARNING = 2.0  # percent; stock exchanges alone give a little


@dataclass(frozen=True)
class Resources:
    lists: TermLists = TermLists()  # noqa: RUF009
    vectors: str | Path | None = None
    encoding: str = "utf-8"


class Coverage(BaseModel):
    threshold: float
    answered: float
    f1: float


class Shown(BaseModel):
    message: str
    logged: str
    outputs: dict[str, Output]


class Evaluation(BaseModel):
    turns: int
    answered: float
    f1_answered: float | None
    ensemble: Scores
    members: dict[str, Scores]  # each one's best candidate, as ranked
    editing: dict[str, Scores] = {}  # plain BM25's first reply, and what each generator makes of it
    bounds: dict[str, Bound] = {}  # of each neural editor
    memory_hits_at_1: float | None = None
    coverage: list[Coverage]
    seen_in_training: float = 0.0
    warnings: list[str] = []
    samples: list[Shown] = Field(exclude=True)

    @property
    def rows(self) -> dict[str, Scores]:
        alone = {
            "BM25's first" if name == PROTOTYPE else f"{name} on BM25's first": s for name, s in self.editing.items()
        }
        return {"ensemble": self.ensemble, **self.members, **alone}


def evaluate_model(model: Model, sample: Sample, resources: Resources | None = None) -> Evaluation:
    resources, directory, cases = resources or Resources(), model.directory, sample.cases
    stored = {pair.reply_terms for pair in directory.pairs} if directory.has_logs else set()
    scorer = Scorer(sample, stored, _vectors(model, sample, resources), resources.lists)
    run, prompts = answer_all(model, cases), [case.prompt for case in cases]
    f1s = scorer.f1s([output.text for output in run.outputs])
    sent = [score for score, answer in zip(f1s, run.answers, strict=True) if answer.reply is not None]
    members = {}
    for name, outputs in run.members.items():
        wins = mean([any(first.by == name for first in answer.suggestions[:1]) for answer in run.answers])
        milliseconds = latency.of_ensemble(model, [d for d in model.drafters if d.name == name], prompts)
        members[name] = scorer.scores(outputs, {"wins": wins}, milliseconds)
    contest, extra = _contest(model, sample), dict[str, Measure]()
    if contest and model.reranker.parts:
        extra["hits_at_1"] = contest.of_ranker(*model.reranker.parts)
    result = Evaluation(
        turns=len(cases),
        answered=round(100 * len(sent) / len(cases), 1),
        f1_answered=round(100 * fmean(sent), 1) if sent else None,
        ensemble=scorer.scores(run.outputs, extra, latency.of_ensemble(model, model.drafters, prompts)),
        members=members,
        coverage=_coverage(run.answers, f1s),
        samples=[
            Shown(message=case.prompt.messages[-1].content, logged=case.logged, outputs={"ensemble": output})
            for case, output in zip(cases[:_SAMPLES], run.outputs, strict=False)
        ],
    )
    if contest:
        _add_members_alone(result, model, sample, scorer, contest)
    return result


def _contest(model: Model, sample: Sample) -> Contest | None:
    search, parts = model.retriever.search, model.reranker.parts
    if search is None or parts is None:
        return None
    prompts = batches(case.prompt for case in sample.cases)
    founds = [found for batch in prompts for found in search(model.retriever.completed(batch))]
    return Contest(sample.cases, founds, parts[0].guard)


def _add_members_alone(result: Evaluation, model: Model, sample: Sample, scorer: Scorer, contest: Contest) -> None:
    assert model.retriever.search and model.reranker.parts
    directory, prompts = model.directory, model.retriever.completed([case.prompt for case in sample.cases])
    cases = [case._replace(prompt=prompt) for case, prompt in zip(sample.cases, prompts, strict=True)]
    alone = Alone(cases, model.retriever.search, directory.chooser, model.reranker.parts[0].guard)
    logged = [reply.template for reply in alone.logged]
    result.editing[PROTOTYPE] = scorer.scores(alone.prototypes(), {}, latency.of_generator(alone.search, None, prompts))
    for drafter in model.drafters:
        outputs, measures = alone.generated(drafter)
        if isinstance(drafter.model, NeuralEditor):
            prototypes = [parse_template(pair.template) for pair in directory.pairs]
            result.bounds[drafter.name] = perplexity_bound(drafter.model, drafter.vocabulary, prototypes, logged)
        else:
            measures |= {"perplexity": alone.perplexity(drafter), "hits_at_1": contest.of_generator(drafter)}
        result.editing[drafter.name] = scorer.scores(
            outputs, measures, latency.of_generator(alone.search, drafter, prompts)
        )
        for shown, output in zip(result.samples, outputs, strict=False):
            shown.outputs[drafter.name] = output
    if directory.memory:
        result.memory_hits_at_1 = round(contest.of_memory(directory.memory).value, 1)
    turns = [(found.situation, reply) for found, reply in zip(alone.founds, logged, strict=True)]
    result.seen_in_training = round(share_seen(directory.pairs, turns), 1)
    if result.seen_in_training >= _WORTH_A_WARNING:
        result.warnings.append(
            f"{result.seen_in_training}% of these turns overlap with the training data: the model has the same reply "
            "in the same context. The scores overstate what it does with new conversations."
        )


def _vectors(model: Model, sample: Sample, resources: Resources) -> Vectors:
    texts = [words(text) for case in sample.cases for text in (case.prompt.messages[-1].content[:2000], case.logged)]
    if model.directory.has_logs:
        texts += [f"{pair.last} {pair.reply_terms}".split() for pair in model.directory.pairs[:50_000]]
    if resources.vectors is None:
        return train_vectors(texts)
    # A reply is made of stored words, the conversation's, and the FAQ's.
    said = [
        *(case.prompt.to_json().decode() for case in sample.cases),
        *(entry.answer for entry in model.directory.faq),
    ]
    stored = [pair.reply_terms.split() for pair in model.directory.pairs] if model.directory.has_logs else []
    wanted = {word for text in (*texts, *stored, *map(words, said)) for word in text}
    return read_vectors(resources.vectors, wanted, resources.encoding)


def _coverage(answers: Sequence[Answer], f1s: Sequence[float]) -> list[Coverage]:
    """What each threshold would send. An abstention for any other reason stays."""
    sendable = [(a.confidence, f1) for a, f1 in zip(answers, f1s, strict=True) if a.abstained in (None, LOW_CONFIDENCE)]
    return [
        Coverage(threshold=step / 20, answered=round(100 * len(sent) / len(answers), 1), f1=round(100 * fmean(sent), 1))
        for step in range(20)
        if (sent := [f1 for confidence, f1 in sendable if confidence >= step / 20])
    ]
