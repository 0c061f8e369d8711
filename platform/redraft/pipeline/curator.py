"""Changes what a model answers, by writing to its state."""

from collections.abc import Iterable, Sequence

from redraft.conversations.schema import Conversation
from redraft.state.changes import Taught
from redraft.state.forgetting import forget
from redraft.state.generality import check_reply_is_general
from redraft.state.requests import MAX_REPLY_CHARS, Forget, Forgot, Gained
from redraft.state.teaching import MAX_QUESTION_CHARS, taught_replies, teach
from redraft.storage.model import ModelDirectory


class Curator:
    def __init__(self, model: ModelDirectory) -> None:
        self._model = model

    def teach(self, when: str, say: str, tags: Sequence[str] = (), written_for: Conversation | None = None) -> Taught:
        """A reply that was `written_for` one conversation is refused if it would tell others of that one."""
        if written_for:
            check_reply_is_general(self._model, when[:MAX_QUESTION_CHARS], say[:MAX_REPLY_CHARS], written_for)
        return teach(self._model.journal, when, say, tags, written_for)

    def taught(self) -> list[Taught]:
        return taught_replies(self._model.journal)

    def forget(self, request: Forget) -> Forgot:
        return forget(self._model, request)

    def add(self, conversations: Iterable[Conversation]) -> Gained:
        from redraft.state.adding import add  # which imports a build's machinery

        return add(self._model, conversations)
