"""What the training loop needs of a model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

import torch
from torch import Tensor, nn

ItemT = TypeVar("ItemT")
TargetT = TypeVar("TargetT")


class Learner(nn.Module, ABC, Generic[ItemT, TargetT]):
    last_stage = 0.0  # the progress at which the last stage of training begins

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @abstractmethod
    def surprisal(self, items: Sequence[ItemT], targets: Sequence[TargetT]) -> Tensor:
        """Negative log-likelihoods, as they would be in use."""

    def validation_losses(self, items: Sequence[ItemT], targets: Sequence[TargetT]) -> Tensor:
        """Their mean chooses the checkpoint."""
        return self.surprisal(items, targets)

    def weight_of(self, targets: Sequence[TargetT]) -> int:
        """How many terms the training objective of these is a mean over."""
        return len(targets)

    def forward(self, items: Sequence[ItemT], targets: Sequence[TargetT], progress: float = 0.0) -> Tensor:
        """The training objective. `progress` runs from 0 to 1, for models that train in stages."""
        return self.surprisal(items, targets).mean()
