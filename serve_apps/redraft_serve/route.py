"""Sends a batch through the stages, wherever they are."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from redraft.conversations.answer import Answer
from redraft.conversations.schema import Conversation
from redraft.core.deadline import DeadlineExceededError
from redraft.errors import RedraftError
from redraft_serve.failures import StageError, log
from redraft_serve.metrics import Metrics

# A stage: takes a method's name, its arguments and an optional `timeout_seconds`; returns its result or its error.
Call = Callable[..., Awaitable[Any]]

_PATIENCE_SECONDS = 10  # for an overdue call to a generator, after which another is tried


async def result_of(stage: Call, method: str, *arguments: Any, timeout_seconds: float | None = None) -> Any:
    outcome = await stage(method, *arguments, timeout_seconds=timeout_seconds)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


class Route:
    def __init__(self, retriever: Call, generators: Mapping[str, Call], reranker: Call, metrics: Metrics) -> None:
        self.retriever, self._generators, self._reranker, self._metrics = retriever, generators, reranker, metrics
        self._overdue: dict[str, asyncio.Task[Any]] = {}

    async def __call__(
        self, conversations: Sequence[Conversation], earliest_deadline: float, latest_deadline: float
    ) -> list[Answer | RedraftError]:
        """The deadlines are the batch's, on the event loop's clock. Generators go by the earliest, and the other stages
        raise `DeadlineExceededError` at the latest."""
        try:
            return list(await self._answers(conversations, earliest_deadline, latest_deadline))
        except DeadlineExceededError:
            raise
        except RedraftError as error:
            if len(conversations) == 1 or not isinstance(error, StageError):
                return [error] * len(conversations)
        # One request's failure is not its neighbours'.
        return [(await self([conversation], earliest_deadline, latest_deadline))[0] for conversation in conversations]

    async def check(self) -> None:
        for stage in (self.retriever, self._reranker):
            await result_of(stage, "check")

    async def _answers(
        self, conversations: Sequence[Conversation], earliest_deadline: float, latest_deadline: float
    ) -> list[Answer]:
        batch = await self._timed("retriever", self.retriever, latest_deadline, "retrieve", conversations)
        drafts = await self._drafts(batch, earliest_deadline) if self._generators else {}
        answers: list[Answer] = await self._timed(
            "reranker", self._reranker, latest_deadline, "rerank", batch, [*drafts.values()]
        )
        for answer in answers:
            answer.degraded = [name for name in self._generators if name not in drafts]
        return answers

    async def _drafts(self, batch: Any, deadline: float) -> dict[str, Any]:
        """Of the generators that answer in time. One that still owes an answer is not waited for again."""
        loop = asyncio.get_running_loop()
        timeout_seconds = (deadline - loop.time()) / 2
        calls = {
            name: asyncio.create_task(self._draft(name, batch, loop.time() + timeout_seconds))
            for name in self._generators
            if name not in self._overdue or self._overdue[name].done()
        }
        try:
            if calls:
                await asyncio.wait(calls.values(), timeout=timeout_seconds)
        finally:
            for name, call in calls.items():
                if not call.done():
                    self._overdue[name] = call
                    loop.call_later(_PATIENCE_SECONDS, call.cancel)
        return {name: drafts for name, call in calls.items() if call.done() and (drafts := call.result())}

    async def _draft(self, name: str, batch: Any, deadline: float) -> Any:
        try:
            return await self._timed(f"generator-{name}", self._generators[name], deadline, "draft", batch)
        except RedraftError as error:
            log.warning("Answering without the %s: %s", name, error)
            return None

    async def _timed(self, label: str, stage: Call, deadline: float, method: str, *arguments: Any) -> Any:
        remaining_seconds = deadline - asyncio.get_running_loop().time()  # the stage may be on another node's clock
        with self._metrics.stage_seconds.labels(label).time():
            return await result_of(stage, method, *arguments, timeout_seconds=remaining_seconds)
