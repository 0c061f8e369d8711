"""What is asked of a trainer, and what comes back."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from redraft.conf.schema import TrainConfig
from redraft.models.learner import Learner
from redraft.storage.places import Place

VALIDATIONS = 12
_ROWS_A_THREAD = 5000

Batch = tuple[Sequence[Any], Sequence[Any]]  # items and their targets


class Feed(Protocol):
    @property
    def training(self) -> Sequence[int]: ...
    @property
    def validation(self) -> Sequence[int]: ...
    def batches(self, rows: Sequence[int], size: int, seed: int) -> Iterator[Batch]:
        """One pass over `rows`, the same for the same seed."""


@dataclass(frozen=True)
class Job:
    name: str
    new_model: Callable[[], Learner[Any, Any]]
    data: Feed
    train: TrainConfig
    seed: int
    snapshot: Place | None = None  # where its state is saved at each validation, and resumed from
    curves: Place | None = None  # a TensorBoard run
    lanes: int = 1  # how many jobs share the machines, itself included
    is_large: bool = False
    clock: Callable[[], float] = time.monotonic  # which the time budget is counted on

    @property
    def validations(self) -> int:
        """Spread evenly over the run. Each saves a snapshot, which for a large model takes many seconds."""
        return 3 if self.is_large else VALIDATIONS

    @property
    def useful_threads(self) -> int:
        return 8 if self.is_large else min(1 + len(self.data.training) // _ROWS_A_THREAD, 8)


class Validation(NamedTuple):
    """Each figure is over all workers."""

    progress: float  # of the time budget or of the epochs, whichever is further on
    epochs: float
    examples_per_second: float
    loss: float  # per token
    training_loss: float  # the mean objective since the last validation


class Checkpoint(NamedTuple):
    validation: Validation
    weights: bytes  # safetensors
    minutes: float = 0.0  # that the whole run took


# Runs a job, here or on a cluster, telling the callback of each validation.
Trainer = Callable[[Job, Callable[[Validation], None]], Checkpoint]
