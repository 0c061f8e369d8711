"""Where a build's heavy work runs. This one is the build's own process; `redraft_actors` has a Ray cluster."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from redraft.conf.schema import TrainConfig
from redraft.errors import ConfigError
from redraft.progress import track
from redraft.training.job import Checkpoint, Job, Validation
from redraft.training.loop import choose_device, train_here

Part = TypeVar("Part")
Result = TypeVar("Result")


class Compute:
    def __init__(self, cores: int | None = None) -> None:
        self._cores = cores

    def check(self, train: TrainConfig) -> None:
        """Lets a build fail before its first stage, not after."""
        choose_device(train.device)
        if train.workers > 1:
            raise ConfigError(f"train.workers={train.workers} needs Ray: use the command line, with train.ray=true.")

    def map(
        self, work: Callable[[Part], Result], parts: Sequence[Part], description: str, *, on_this_machine: bool = False
    ) -> Iterator[Result]:
        """In order, and only a few at a time."""
        return map(work, track(parts, description))

    def lanes(self, train: TrainConfig) -> int:
        """How many jobs can train side by side."""
        return 1

    def train(self, job: Job, on_validation: Callable[[Validation], None]) -> Checkpoint:
        return train_here(job, on_validation, self._cores)
