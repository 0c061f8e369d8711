"""What a model answers, and what each of its members offered."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from redraft.batching import batches
from redraft.conversations.answer import Answer
from redraft.evaluation.cases import Case
from redraft.evaluation.scoring import Output
from redraft.models.drafting import RETRIEVAL
from redraft.pipeline.model import Model
from redraft.progress import track
from redraft.ranking.candidates import Candidate


@dataclass
class Answers:
    answers: list[Answer] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)  # the first suggestions
    members: defaultdict[str, list[Output]] = field(default_factory=lambda: defaultdict(list))  # each one's best


def answer_all(model: Model, cases: Sequence[Case]) -> Answers:
    names = [RETRIEVAL, *(drafter.name for drafter in model.drafters)] if model.directory.has_logs else []
    run = Answers()
    for batch in batches(case.prompt for case in track(cases, "Evaluating")):
        retrieved = model.retriever(batch)
        for one, ranked in zip(retrieved, model.reranker.rank(retrieved, model.draft(retrieved)), strict=True):
            run.answers.append(answer := model.reranker.answer(one, ranked))
            candidates = [choice.candidate for choice in ranked]
            text = answer.suggestions[0].text if answer.suggestions else ""
            run.outputs.append(next((_output(c) for c in candidates if c.text == text), Output(text)))
            for name in names:
                offered = (c for c in candidates if any(draft.by == name for draft in c.drafts))
                run.members[name].append(next(map(_output, offered), Output()))
    return run


def _output(candidate: Candidate) -> Output:
    return Output(candidate.text, candidate.draft.template.indexed)
