"""Cooperative cancellation: a caller applies a `Deadline`, and loops over its input call `check_deadline`."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from redraft.errors import RedraftError


class DeadlineExceededError(RedraftError):
    """Work was stopped because its deadline passed or was cancelled."""


class Deadline:
    """Expires `timeout_seconds` after its construction. It uses this process's clock, so send another process the
    remaining time instead."""

    def __init__(self, timeout_seconds: float) -> None:
        self._expires_at = time.monotonic() + timeout_seconds

    def has_expired(self) -> bool:
        return time.monotonic() >= self._expires_at

    def cancel(self) -> None:
        """Expire now. Safe to call from any thread."""
        self._expires_at = -math.inf


_current_deadline: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


@contextmanager
def apply_deadline(deadline: Deadline | None) -> Iterator[None]:
    """Replace the current context's deadline within the block. With None, the block runs to completion."""
    token = _current_deadline.set(deadline)
    try:
        yield
    finally:
        _current_deadline.reset(token)


def check_deadline() -> None:
    """Raise `DeadlineExceededError` if the current context has a deadline and it has expired."""
    if (deadline := _current_deadline.get()) and deadline.has_expired():
        raise DeadlineExceededError("the work was stopped at its deadline")
