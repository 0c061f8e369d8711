"""A build's heavy work on Ray. A private cluster starts only when there is some."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from redraft.building.compute import Compute, Part, Result
from redraft.conf.schema import TrainConfig
from redraft.errors import ConfigError
from redraft.training.job import Checkpoint, Job, Validation
from redraft_actors.cluster import ray_cluster

if TYPE_CHECKING:
    from redraft_actors.room import Room


class RayCompute(Compute):
    """Its methods import Ray only once the cluster's settings are in place."""

    def __init__(self, running: ExitStack, address: str | None) -> None:
        super().__init__()
        self._running, self._address, self._has_joined = running, address, False

    def room(self) -> "Room":
        if not self._has_joined:
            self._running.enter_context(ray_cluster(address=self._address))
            self._has_joined = True
        from redraft_actors.room import Room

        return Room.now()

    def check(self, train: TrainConfig) -> None:
        if self._address or train.workers > 1 or train.device == "cuda":
            self.lanes(train)

    def map(
        self, work: Callable[[Part], Result], parts: Sequence[Part], description: str, *, on_this_machine: bool = False
    ) -> Iterator[Result]:
        self.room()
        from redraft_actors.data import map_on_ray

        return map_on_ray(work, parts, description, on_this_machine=on_this_machine)

    def lanes(self, train: TrainConfig) -> int:
        return self.room().lanes(train)

    def train(self, job: Job, on_validation: Callable[[Validation], None]) -> Checkpoint:
        room = self.room()
        from redraft_actors.train import train_on_ray

        return train_on_ray(job, room, on_validation)


@contextmanager
def open_compute(train: TrainConfig, address: str | None = None) -> Iterator[Compute]:
    if address and not train.ray:
        raise ConfigError("--address names a cluster, and train.ray=false uses none.")
    with ExitStack() as running:
        yield RayCompute(running, address) if train.ray else Compute()
