"""What stands behind the HTTP routes. It knows nothing of Ray."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

from prometheus_client import Metric

from redraft.conversations.answer import Answer
from redraft.conversations.schema import Conversation
from redraft_serve.batcher import Batcher, Outcome
from redraft_serve.failures import UnavailableError
from redraft_serve.metrics import Metrics
from redraft_serve.route import Call, Route, result_of
from redraft_serve.settings import Plan

CURATING_SECONDS = 60

_CONCURRENT_BATCHES = {"fused": 1, "split": 4}  # the stages of one process could only take turns


class Backend:
    def __init__(self, plan: Plan, retriever: Call, generators: Mapping[str, Call], reranker: Call) -> None:
        self.plan, self.metrics = plan, Metrics(plan.fingerprint)
        self.metrics.expect(generators)
        self.route = Route(retriever, generators, reranker, self.metrics)
        self.batcher = Batcher(self.route, plan.serve, _CONCURRENT_BATCHES[plan.serve.topology], self.metrics)

    async def reply_all(self, conversations: Sequence[Conversation]) -> list[Outcome]:
        outcomes = await self.batcher(conversations)
        for outcome in outcomes:
            if isinstance(outcome, Answer):
                self.metrics.count(outcome)
        return outcomes

    async def reply(self, conversation: Conversation) -> Answer:
        (outcome,) = await self.reply_all([conversation])
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def curate(self, method: str, *arguments: Any) -> Any:
        """Calls the library's `Curator`."""
        try:
            return await asyncio.wait_for(result_of(self.route.retriever, method, *arguments), CURATING_SECONDS)
        except TimeoutError:
            raise UnavailableError(f"not done in {CURATING_SECONDS} s; it is safe to send it again") from None

    async def check(self) -> None:
        try:
            await asyncio.wait_for(self.route.check(), self.plan.serve.deadline_seconds)
        except TimeoutError:
            raise UnavailableError("a stage does not answer") from None

    async def metrics_by_replica(self) -> dict[str, list[Metric]]:
        return {"only": self.metrics.families()}
