"""A loaded model: the three stages in one process."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from redraft.batching import batches
from redraft.conversations.answer import Answer
from redraft.conversations.schema import Conversation, parse_conversation
from redraft.models.drafting import Draft
from redraft.pipeline.curator import Curator
from redraft.pipeline.reranker import Reranker
from redraft.pipeline.retriever import Retrieved, Retriever
from redraft.state.changes import Taught
from redraft.state.erasing import ErasureReceipt, erase_customer
from redraft.state.requests import Forget, Forgot, Gained
from redraft.storage.model import ModelDirectory


class Model:
    def __init__(self, directory: ModelDirectory) -> None:
        self.directory = directory
        self.retriever = Retriever(directory)
        self.drafters = [directory.drafter(name) for name in directory.generators]
        self.reranker = Reranker(directory)

    def reply(self, conversation: Conversation | Mapping[str, Any]) -> Answer:
        return self.reply_all([conversation])[0]

    def reply_all(self, conversations: Iterable[Conversation | Mapping[str, Any]]) -> list[Answer]:
        """The same answers as `reply` gives, and faster."""
        answers = []
        for batch in batches(map(parse_conversation, conversations)):
            retrieved = self.retriever(batch)
            answers += self.reranker(retrieved, self.draft(retrieved))
        return answers

    def teach(self, when: str, say: str, tags: Sequence[str] = ()) -> Taught:
        return Curator(self.directory).teach(when, say, tags)

    def forget(
        self,
        *,
        id: str | None = None,
        text: str | None = None,
        conversation: str | None = None,
        customer: str | None = None,
        allow_missing: bool = False,
    ) -> Forgot:
        request = Forget.of(id=id, text=text, conversation=conversation, customer=customer, allow_missing=allow_missing)
        return Curator(self.directory).forget(request)

    def erase_customer(self, customer: str, *, allow_missing: bool = False) -> ErasureReceipt:
        """Rewrites the model's files without `customer`, and loads them again."""
        receipt = erase_customer(self.directory.reopen(), customer, allow_missing=allow_missing)
        Model.__init__(self, self.directory.reopen())
        return receipt

    def add(self, conversations: Iterable[Conversation | Mapping[str, Any]]) -> Gained:
        return Curator(self.directory).add(map(parse_conversation, conversations))

    def draft(self, batch: Sequence[Retrieved]) -> list[list[list[Draft]]]:
        return [drafter([retrieved.found for retrieved in batch]) for drafter in self.drafters]
