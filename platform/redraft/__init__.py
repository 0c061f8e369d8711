"""Redraft learns from a team's conversation logs and drafts the next reply."""

from redraft.api import build, load
from redraft.errors import RedraftError

__all__ = ["RedraftError", "build", "load"]
