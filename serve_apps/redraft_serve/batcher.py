"""Admits the requests that can be answered in time, and gathers their conversations into batches."""

import asyncio
import math
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from statistics import median
from typing import NamedTuple

from redraft.conversations.answer import Answer
from redraft.conversations.schema import Conversation
from redraft.core.deadline import DeadlineExceededError
from redraft.errors import RedraftError
from redraft_serve.cost import estimate_read_seconds
from redraft_serve.failures import OverloadedError, TooCostlyError, UnavailableError, without_text
from redraft_serve.metrics import Metrics
from redraft_serve.settings import ServeConfig

Outcome = Answer | RedraftError
# Takes a batch, and its earliest and latest deadlines on the event loop's clock.
Work = Callable[[Sequence[Conversation], float, float], Awaitable[list[Outcome]]]

_BATCH_SIZE = 32
_FIXED_COST_SECONDS = 0.02  # of a conversation of any size

# Fractions of the deadline. The first two leave a margin for the estimate's error, and for a slow generator.
_MAX_BACKLOG = 0.4  # the estimated work in one queue
_MAX_PREEMPTION_DELAY = 0.4  # how long a large batch may run on while a small request is pending
_MAX_SMALL_READ = 0.05  # the estimated read time of a small request, and of any batch of several conversations

_PREEMPTED = "this large request was stopped so that others meet their deadline; try again, or send less at once"


class _Job(NamedTuple):
    conversation: Conversation
    read_seconds: float
    arrival: float
    outcome: "asyncio.Future[Outcome]"

    @property
    def cost(self) -> float:
        return _FIXED_COST_SECONDS + self.read_seconds


class _Queue:
    """The waiting and running jobs of one size class, and that class's measured speed."""

    def __init__(self) -> None:
        self.waiting: deque[_Job] = deque()
        self.running: list[float] = []  # the cost of each running batch
        self.time_ratios = deque([1.0] * 3, maxlen=15)  # measured seconds over estimated cost, of recent batches

    def is_idle(self) -> bool:
        return not (self.waiting or self.running)

    def estimate_backlog_seconds(self, added_cost: float) -> float:
        return (sum(self.running) + sum(job.cost for job in self.waiting) + added_cost) * median(self.time_ratios)

    def take_batch(self, max_read_seconds: float) -> list[_Job]:
        """Skips cancelled jobs. A job above `max_read_seconds` is a batch of its own."""
        batch: list[_Job] = []
        read_seconds = 0.0
        while self.waiting and len(batch) < _BATCH_SIZE:
            if batch and read_seconds + self.waiting[0].read_seconds > max_read_seconds:
                break
            if not (job := self.waiting.popleft()).outcome.done():
                batch.append(job)
                read_seconds += job.read_seconds
        return batch


class Batcher:
    """Runs up to `concurrency` batches at once. A lone request starts immediately, and a batch is whatever arrived
    meanwhile.

    Large requests have their own queue and their own speed estimate. One large batch runs at a time, a small request
    waits for at most one, and that one is cancelled before the small request would miss its deadline.
    """

    def __init__(self, work: Work, config: ServeConfig, concurrency: int, metrics: Metrics) -> None:
        self._work, self._config, self._concurrency, self._metrics = work, config, concurrency, metrics
        self._small, self._large = _Queue(), _Queue()
        self._workers: set[asyncio.Task[None]] = set()
        self._large_timeout: asyncio.Timeout | None = None  # of the running large batch
        self._large_finished_at = -math.inf
        metrics.waiting.set_function(self._count_waiting)

    def check_capacity(self) -> None:
        """Raise `OverloadedError` if even a small request would be refused, so that its body need not be read."""
        self._admit(self._small, [_FIXED_COST_SECONDS])

    async def __call__(self, conversations: Sequence[Conversation]) -> list[Outcome]:
        loop, deadline_seconds = asyncio.get_running_loop(), self._config.deadline_seconds
        arrival = loop.time()
        jobs = [_Job(one, estimate_read_seconds(one), arrival, loop.create_future()) for one in conversations]
        read_seconds = sum(job.read_seconds for job in jobs)
        if read_seconds > deadline_seconds:
            raise TooCostlyError(
                f"this request would take about {read_seconds:.1f} s to read, and serve.deadline_seconds is "
                f"{deadline_seconds:g}; send fewer conversations at once, or less text and fewer facts in each"
            )
        queue = self._large if read_seconds > _MAX_SMALL_READ * deadline_seconds else self._small
        self._admit(queue, [job.cost for job in jobs])
        queue.waiting += jobs
        self._schedule_preemption()
        if len(self._workers) < self._concurrency:
            self._workers.add(asyncio.create_task(self._run_worker()))
        try:
            async with asyncio.timeout_at(arrival + deadline_seconds):
                return [_raise_if_unavailable(await job.outcome) for job in jobs]
        except TimeoutError:
            raise self._build_deadline_error() from None
        finally:
            for job in jobs:  # no batch is started for a request that has failed, or whose client has left
                job.outcome.cancel()

    def _count_waiting(self) -> int:
        return len(self._small.waiting) + len(self._large.waiting)

    def _admit(self, queue: _Queue, costs: Sequence[float]) -> None:
        is_too_slow = queue.estimate_backlog_seconds(sum(costs)) > _MAX_BACKLOG * self._config.deadline_seconds
        if not queue.is_idle() and (is_too_slow or self._count_waiting() + len(costs) > self._config.max_waiting):
            raise OverloadedError("the service is busy; try again shortly")

    def _schedule_preemption(self) -> None:
        if (timeout := self._large_timeout) and not timeout.expired() and not self._small.is_idle():
            limit = asyncio.get_running_loop().time() + _MAX_PREEMPTION_DELAY * self._config.deadline_seconds
            timeout.reschedule(min(limit, timeout.when() or limit))

    def _select_queue(self) -> _Queue | None:
        small, large = self._small, self._large
        has_waited_for_large = bool(small.waiting) and small.waiting[0].arrival <= self._large_finished_at
        if large.waiting and not large.running and not has_waited_for_large:
            return large
        return small if small.waiting else None

    async def _run_worker(self) -> None:
        try:
            while queue := self._select_queue():
                if jobs := queue.take_batch(_MAX_SMALL_READ * self._config.deadline_seconds):
                    for job, outcome in zip(jobs, await self._run_batch(queue, jobs), strict=True):
                        if not job.outcome.done():
                            job.outcome.set_result(outcome)
        finally:
            self._workers.discard(asyncio.current_task())

    async def _run_batch(self, queue: _Queue, jobs: list[_Job]) -> list[Outcome]:
        clock, is_large = asyncio.get_running_loop().time, queue is self._large
        started_at = clock()
        earliest, latest = (job.arrival + self._config.deadline_seconds for job in (jobs[0], jobs[-1]))
        self._metrics.stage_seconds.labels("queue").observe(started_at - jobs[0].arrival)
        queue.running.append(cost := sum(job.cost for job in jobs))
        try:
            async with asyncio.timeout_at(latest) as timeout:
                if is_large:
                    self._large_timeout = timeout
                    self._schedule_preemption()
                return await self._work([job.conversation for job in jobs], earliest, latest)
        except (TimeoutError, DeadlineExceededError):
            is_preempted = timeout.when() != latest
            return [UnavailableError(_PREEMPTED) if is_preempted else self._build_deadline_error()] * len(jobs)
        except Exception as error:
            return [without_text(error)] * len(jobs)
        finally:
            # A small batch that overlapped a large one has measured the large one's time.
            if is_large or not (self._large.running or self._large_finished_at > started_at):
                queue.time_ratios.append((clock() - started_at) / sum(queue.running))  # concurrent batches share it
            queue.running.remove(cost)
            if is_large:
                self._large_timeout, self._large_finished_at = None, clock()

    def _build_deadline_error(self) -> UnavailableError:
        return UnavailableError(f"no answer within the deadline of {self._config.deadline_seconds:g} s")


def _raise_if_unavailable(outcome: Outcome) -> Outcome:
    """This error fails the whole request, so its remaining conversations need not run."""
    if isinstance(outcome, UnavailableError):
        raise outcome
    return outcome
