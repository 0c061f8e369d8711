"""The turns that a model is judged on."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from redraft.conversations.identity import digest
from redraft.conversations.schema import Conversation
from redraft.errors import DataError


class Case(NamedTuple):
    prompt: Conversation
    logged: str
    conversation: int  # its number in the data
    candidates: Sequence[str] = ()  # the file's own, for hits@1


class Sample(NamedTuple):
    cases: list[Case]
    is_whole: bool


def sample_cases(conversations: Iterable[Conversation], limit: int) -> Sample:
    """At most `limit` turns, the same ones each time."""
    turns = [(c, position, number) for number, c in enumerate(conversations) for position in c.reply_positions()]
    if not turns:
        raise DataError("there is no reply in the data to compare with")
    turns.sort(key=lambda turn: digest(turn[0].id, turn[1], turn[0].messages[0].content))
    cases = [
        Case(c.prompt_before(position), c.messages[position].content, number, c.messages[position].candidates)
        for c, position, number in turns[:limit]
    ]
    return Sample(cases, len(turns) <= limit)
