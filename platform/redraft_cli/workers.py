"""Shares a long stream of prompts among the cores."""

import multiprocessing
import signal
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from math import ceil

from redraft.batching import BATCH_SIZE
from redraft.conversations.schema import Conversation
from redraft.pipeline.model import Model
from redraft.process import usable_cores

_WORTH_SHARING = 32  # prompts that are ready at once
_MOST_WORKERS = 8

_inherited: list[Model] = []


def answer_lines(model: Model, batches: Iterable[list[Conversation]]) -> Iterator[bytes]:
    """JSON Lines, in order. A batch is answered before the next is read, so a program can wait on a pipe."""
    workers, pool = min(usable_cores(), _MOST_WORKERS) if _can_fork(model) else 1, None
    with ExitStack() as running:
        for batch in batches:
            if workers == 1 or len(batch) < _WORTH_SHARING:
                yield _lines(batch, model)
                continue
            if pool is None:
                _inherited.append(model)
                context, ignore_interrupts = multiprocessing.get_context("fork"), (signal.SIGINT, signal.SIG_IGN)
                pool = ProcessPoolExecutor(workers, context, signal.signal, ignore_interrupts)
                running.callback(pool.shutdown, cancel_futures=True)
            size = ceil(len(batch) / workers / ceil(len(batch) / workers / BATCH_SIZE))
            yield from pool.map(_lines, (batch[start : start + size] for start in range(0, len(batch), size)))


def _can_fork(model: Model) -> bool:
    """A forked worker has the loaded model for nothing, but must share no connection with its parent."""
    directory = model.directory
    is_local = directory.journal.place.is_local and "://" not in directory.files.location
    return sys.platform == "linux" and is_local and directory.config.index.backend == "embedded"


def _lines(batch: list[Conversation], model: Model | None = None) -> bytes:
    return b"".join(answer.model_dump_json().encode() + b"\n" for answer in (model or _inherited[0]).reply_all(batch))
