"""How long each system takes to answer one conversation alone."""

import time
from collections.abc import Callable, Sequence
from statistics import median

from redraft.conversations.schema import Conversation
from redraft.evaluation.alone import with_one_prototype
from redraft.models.drafting import Drafter
from redraft.pipeline.model import Model
from redraft.retrieval.search import Search

_TIMED = 20


def of_ensemble(model: Model, drafters: Sequence[Drafter], prompts: Sequence[Conversation]) -> float:
    """With retrieval, the ranker, and only these generators."""

    def answer(prompt: Conversation) -> None:
        retrieved = model.retriever([prompt])
        model.reranker(retrieved, [drafter([retrieved[0].found]) for drafter in drafters])

    return median_ms(answer, prompts[:_TIMED])


def of_generator(search: Search, drafter: Drafter | None, prompts: Sequence[Conversation]) -> float:
    draft = with_one_prototype(drafter) if drafter else list
    return median_ms(lambda prompt: draft(search([prompt])), prompts[:_TIMED])


def median_ms(
    answer: Callable[[Conversation], object],
    prompts: Sequence[Conversation],
    clock: Callable[[], float] = time.perf_counter,
) -> float:
    times = []
    for prompt in prompts:
        started = clock()
        answer(prompt)
        times.append(1000 * (clock() - started))
    return median(times)
