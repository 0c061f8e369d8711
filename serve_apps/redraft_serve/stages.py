"""The library's stages, each on a thread of its own. They are deployments when split, and plain objects when fused."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import torch

from redraft.conversations.answer import Answer
from redraft.conversations.schema import Conversation, Message
from redraft.core.deadline import DeadlineExceededError, apply_deadline
from redraft.errors import ConfigError, IndexUnavailableError, ModelError, RedraftError
from redraft.models.drafting import Draft
from redraft.pipeline.curator import Curator
from redraft.pipeline.reranker import Reranker
from redraft.pipeline.retriever import Retrieved, Retriever
from redraft.process import settle_process
from redraft.storage.model import ModelDirectory
from redraft_serve.parcel import Parcel
from redraft_serve.settings import Plan
from redraft_serve.stage_thread import StageThread

Batch = Parcel[list[Retrieved]]
Drafts = Parcel[list[list[Draft]]]

# Its rare word makes the dictionary load now, and not during a customer's request.
_WARM_UP = Conversation(messages=[Message(role="user", content="Hello, is Zyzzyva there?")])


def open_model(plan: Plan) -> ModelDirectory:
    directory = ModelDirectory(plan.model, plan.overrides, plan.state)
    if directory.files.manifest.fingerprint != plan.fingerprint:
        raise ModelError(f"{directory.files.location} has changed since it was rolled out; roll it out again")
    return directory


class Stage:
    """Runs its methods, by name, on `thread`."""

    def __init__(self, thread: StageThread | None = None) -> None:
        self.thread = thread or StageThread()
        settle_process()

    async def __call__(self, method: str, *arguments: Any, timeout_seconds: float | None = None) -> Any:
        """An error is returned and not raised, so that Ray neither logs its text nor wraps it."""
        if method == "check":
            return await self.thread.run_health_check(self.check)
        return await self.thread.run(getattr(self, method), *arguments, timeout_seconds=timeout_seconds)

    def check(self) -> None:
        """Raises unless it can work."""


class RetrieverStage(Stage):
    def __init__(self, plan: Plan, model: ModelDirectory | None = None) -> None:
        model = model or open_model(plan)
        self._retriever, self._curator = Retriever(model), Curator(model)
        self._retriever([_WARM_UP])
        self._curating, self._restoring = StageThread(), ThreadPoolExecutor(1)
        self._restored: Future[None] | None = None
        super().__init__()

    async def __call__(self, method: str, *arguments: Any, timeout_seconds: float | None = None) -> Any:
        if hasattr(self._curator, method):  # these may take seconds, and replies go on meanwhile
            return await self._curating.run(getattr(self._curator, method), *arguments)
        outcome = await super().__call__(method, *arguments, timeout_seconds=timeout_seconds)
        if isinstance(outcome, IndexUnavailableError) and (self._restored is None or self._restored.done()):
            self._restored = self._restoring.submit(self._restore)
        return outcome

    def retrieve(self, conversations: Sequence[Conversation]) -> Batch:
        try:
            return Parcel(self._retriever(conversations))
        except DeadlineExceededError:
            # It may have been reloading the state. A reload that outlasts every deadline would never finish.
            with apply_deadline(None):
                self.check()
            raise

    def check(self) -> None:
        self._retriever.check()

    def _restore(self) -> None:
        """The server may have come back empty."""
        with suppress(RedraftError):
            for index in self._retriever.indexes:
                index.restore()


class GeneratorStage(Stage):
    def __init__(self, plan: Plan, name: str, model: ModelDirectory | None = None) -> None:
        self._drafter = (model or open_model(plan)).drafter(name)
        if plan.serve.generator_gpus:
            if not torch.cuda.is_available():
                raise ConfigError("serve.generator_gpus is set, but PyTorch finds no CUDA device on this node")
            self._drafter.move_to(torch.device("cuda"))
        super().__init__()

    def draft(self, batch: Batch) -> Drafts:
        return Parcel(self._drafter([retrieved.found for retrieved in batch.open()]))


class RerankerStage(Stage):
    def __init__(self, plan: Plan, model: ModelDirectory | None = None, thread: StageThread | None = None) -> None:
        self._reranker = Reranker(model or open_model(plan))
        super().__init__(thread)

    def rerank(self, batch: Batch, drafts: Sequence[Drafts]) -> list[Answer]:
        return self._reranker(batch.open(), [parcel.open() for parcel in drafts])


def fused_stages(plan: Plan) -> tuple[RetrieverStage, dict[str, GeneratorStage], RerankerStage]:
    model = open_model(plan)
    generators = {name: GeneratorStage(plan, name, model) for name in plan.generators}
    retriever = RetrieverStage(plan, model)
    return retriever, generators, RerankerStage(plan, model, retriever.thread)
