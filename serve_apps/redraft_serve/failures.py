"""The ways in which the service itself fails a request."""

import logging
import traceback

from redraft.errors import RedraftError

log = logging.getLogger("ray.serve")  # which adds the request's id, and writes to the replica's file


class OverloadedError(RedraftError):
    """More is waiting than could be answered in time."""


class TooCostlyError(RedraftError):
    """A request is too large to be answered within the deadline, even by an idle service."""


class UnavailableError(RedraftError):
    """A stage is down, or the deadline has passed."""


class StageError(RedraftError):
    """A fault in Redraft's own code."""


def without_text(error: Exception) -> RedraftError:
    """Logs where an unexpected error came from. Its message is left out, since it may quote a customer."""
    if isinstance(error, RedraftError):
        return error
    log.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return StageError(f"an internal error ({type(error).__name__}); the service's log has its place")
