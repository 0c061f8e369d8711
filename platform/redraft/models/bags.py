"""Bags of string features, and the short training loop of the small models that read them."""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from redraft.progress import track

_CHECKS = 10


class Bags(NamedTuple):
    ids: Tensor
    offsets: Tensor

    @property
    def sizes(self) -> NDArray[np.int64]:
        offsets = self.offsets.numpy()  # on a few numbers, NumPy is several times faster
        return np.asarray(offsets[1:] - offsets[:-1])

    @property
    def owners(self) -> NDArray[np.int64]:
        """The bag that each id is in."""
        return np.arange(len(sizes := self.sizes)).repeat(sizes)


class FeatureIds:
    def __init__(self, features: Iterable[str]) -> None:
        self.features = list(features)
        self._ids = {feature: number for number, feature in enumerate(self.features)}

    def __len__(self) -> int:
        return len(self.features)

    def __contains__(self, feature: str) -> bool:
        return feature in self._ids

    def __getitem__(self, feature: str) -> int:
        return self._ids[feature]

    def encode(self, features: Iterable[str]) -> list[int]:
        """Unknown features are left out."""
        return [number for number in map(self._ids.get, features) if number is not None]


def pack(bags: Sequence[Sequence[int]]) -> Bags:
    ids = np.fromiter(chain.from_iterable(bags), np.int64)
    offsets = np.fromiter(accumulate(map(len, bags), initial=0), np.int64)
    return Bags(torch.from_numpy(ids), torch.from_numpy(offsets))


class BagEmbedding(nn.Module):
    """The sum of a bag's vectors over the root of its size, so that long and short bags have one scale."""

    def __init__(self, features: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.table = nn.EmbeddingBag(max(features, 1), width, mode="sum", sparse=True, include_last_offset=True)
        self.dropout = nn.Dropout(dropout)
        nn.init.normal_(self.table.weight, std=0.05)

    def forward(self, bags: Bags) -> Tensor:
        kept = self.dropout(torch.ones(len(bags.ids))) if self.training else None
        summed: Tensor = self.table(bags.ids, bags.offsets, kept)
        return summed * torch.from_numpy(np.maximum(bags.sizes, 1, dtype=np.float32)[:, None] ** -0.5)


def fit(
    model: nn.Module,
    loss_of: Callable[[list[int]], Tensor],
    rows: Sequence[int],
    *,
    epochs: float,
    description: str,
    rate: float = 1.0,
    check: Callable[[], float] | None = None,
) -> bool:
    """Minimises `loss_of(batch of rows)`. Small data gets smaller batches and more passes.

    With `check`, a loss on other data, it stops once that has not fallen three times, and keeps the best weights.
    Returns whether that loss was still falling towards the end.
    """
    batch_size = min(256, max(16, len(rows) // 64))
    steps = round(epochs * max(len(rows) / batch_size, 100))
    tables = [module.weight for module in model.modules() if isinstance(module, nn.EmbeddingBag)]
    dense = [weight for weight in model.parameters() if all(weight is not table for table in tables)]
    optimizers = [
        torch.optim.Adagrad(tables, lr=0.1 * rate, initial_accumulator_value=1e-3),
        torch.optim.AdamW(dense, lr=0.003 * rate, fused=True),
    ]
    schedules = [torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.02, steps) for optimizer in optimizers]
    order: list[int] = []
    losses, best = list[float](), None
    model.train()
    with torch.sparse.check_sparse_tensor_invariants(enable=False):
        for step in track(range(1, steps + 1), description):
            order = order or [rows[i] for i in torch.randperm(len(rows)).tolist()]
            model.zero_grad()
            loss_of([order.pop() for _ in range(min(batch_size, len(order)))]).backward()
            for optimizer, schedule in zip(optimizers, schedules, strict=True):
                optimizer.step()
                schedule.step()
            if check and step * _CHECKS // steps > len(losses):
                model.eval()
                losses.append(check())
                model.train()
                if losses[-1] == min(losses):
                    best = deepcopy(model.state_dict())
                elif min(losses) not in losses[-3:]:
                    break
    if best:
        model.load_state_dict(best)
    model.eval()
    return len(losses) == _CHECKS and min(losses) in losses[-2:]
