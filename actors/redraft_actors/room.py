"""What a cluster has, or can grow to, and how training fits into that."""

from typing import NamedTuple

import ray

from redraft.conf.schema import TrainConfig
from redraft.errors import ClusterError


class Room(NamedTuple):
    cpus: list[int]  # of each node that is there now
    most_cpus: int  # with all that an autoscaler may add
    most_gpus: int

    @classmethod
    def now(cls) -> "Room":
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        limits = ray._private.state.state.get_max_resources_from_cluster_config() or {}  # there is no public way
        cpus, gpus = (
            int(max(sum(node.get(name, 0) for node in nodes), limits.get(name, 0))) for name in ("CPU", "GPU")
        )
        return cls([int(node.get("CPU", 0)) for node in nodes], cpus, gpus)

    def uses_gpus(self, train: TrainConfig) -> bool:
        return train.device == "cuda" or (train.device == "auto" and self.most_gpus > 0)

    def lanes(self, train: TrainConfig) -> int:
        """How many jobs fit side by side. Ray would wait for ever for one that cannot."""
        for count, unit in [(self.most_gpus, "GPU")] * self.uses_gpus(train) + [(self.most_cpus, "CPU")]:
            if count < train.workers:
                raise ClusterError(
                    f"train.workers={train.workers} with train.device={train.device} needs a {unit} for each worker, "
                    f"and the cluster can give {count}. Add some, or change those settings."
                )
        return (min(self.most_gpus, self.most_cpus) if self.uses_gpus(train) else self.most_cpus) // train.workers

    def threads(self, workers: int, useful: int) -> int:
        """The most that each of `workers` can have, since a worker cannot span nodes."""
        return max((n for n in range(1, useful + 1) if sum(cpus // n for cpus in self.cpus) >= workers), default=1)
