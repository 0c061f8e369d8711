"""Runs a stage's blocking calls off the event loop, under their deadlines."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import torch

from redraft.core.deadline import Deadline, apply_deadline, check_deadline
from redraft_serve.failures import without_text

_HEALTH_CHECK_WAIT_SECONDS = 0.25


class StageThread:
    """One thread that runs calls in order. Each method returns the call's result, or its error as a `RedraftError`."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(1,))
        self._running_deadline: Deadline | None = None

    async def run(self, function: Callable[..., Any], *arguments: Any, timeout_seconds: float | None = None) -> Any:
        """With `timeout_seconds`, `function` stops at its next `check_deadline` once that time has passed or this
        coroutine is cancelled. Without it, a call that has started runs to completion."""
        deadline = None if timeout_seconds is None else Deadline(timeout_seconds)
        try:
            return await _get_outcome(self._executor.submit(self._call, deadline, function, *arguments))
        finally:
            if deadline:
                deadline.cancel()

    async def run_health_check(self, check: Callable[[], None]) -> Any:
        """Skips `check` if the thread stays busy with a call that is within its deadline. Behind an overdue call it
        waits, so the caller's timeout reports a stuck stage."""
        outcome = asyncio.ensure_future(_get_outcome(self._executor.submit(check)))
        try:
            while not (await asyncio.wait([outcome], timeout=_HEALTH_CHECK_WAIT_SECONDS))[0]:
                if (deadline := self._running_deadline) and not deadline.has_expired():
                    return None
            return outcome.result()
        finally:
            outcome.cancel()

    def _call(self, deadline: Deadline | None, function: Callable[..., Any], *arguments: Any) -> Any:
        self._running_deadline = deadline
        try:
            with apply_deadline(deadline):
                check_deadline()
                return function(*arguments)
        finally:
            self._running_deadline = None


async def _get_outcome(future: Future[Any]) -> Any:
    try:
        return await asyncio.wrap_future(future)
    except Exception as error:
        return without_text(error)
