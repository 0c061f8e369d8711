"""Weights as safetensors."""

from typing import TypeVar

import safetensors.torch
from torch import nn

M = TypeVar("M", bound=nn.Module)


def weights_of(module: nn.Module) -> bytes:
    return safetensors.torch.save(module.state_dict())


def with_weights(module: M, weights: bytes) -> M:
    module.load_state_dict(safetensors.torch.load(weights), assign=True)
    return module.eval()
