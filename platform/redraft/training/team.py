"""The workers of one data-parallel run. Without a process group, a team of one."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, distributed, nn

from redraft.models.learner import Learner
from redraft.training.job import Batch


@dataclass(frozen=True)
class Team:
    device: torch.device
    rank: int = 0
    size: int = 1

    @classmethod
    def on(cls, device: torch.device) -> "Team":
        is_grouped = distributed.is_available() and distributed.is_initialized()
        return cls(device, distributed.get_rank(), distributed.get_world_size()) if is_grouped else cls(device)

    def synchronised(self, model: nn.Module) -> nn.Module:
        """Which parameters a step uses depends on its batch and on the stage of training."""
        if self.size == 1:
            return model
        return nn.parallel.DistributedDataParallel(model, find_unused_parameters=True, broadcast_buffers=False)

    def loss(self, synchronised: nn.Module, model: Learner[Any, Any], batch: Batch, progress: float) -> Tensor:
        """Of this worker's share of a batch that all have, scaled so that the mean over workers is the batch's loss."""
        items, targets = (part[self.rank :: self.size] for part in batch)
        scale = self.size * model.weight_of(targets) / model.weight_of(batch[1])
        if not items:  # it must still take part in the exchange of gradients
            items, targets = (part[:1] for part in batch)
        loss: Tensor = scale * synchronised(items, targets, progress)
        return loss

    def mean(self, *values: float) -> list[float]:
        if self.size == 1:
            return list(values)
        totals = torch.tensor(values, dtype=torch.float64, device=self.device)
        distributed.all_reduce(totals)
        return list((totals / self.size).tolist())
