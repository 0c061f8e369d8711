"""What the models that read raw text share: memories of cells, and copying from them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from redraft.conf.schema import GeneratorConfig, Share
from redraft.models.generator import Generator
from redraft.models.items import Cells
from redraft.models.vocabulary import PAD, UNK, Vocabulary

_CELL_SCALE = 3.0  # most features are met seldom, so their vectors must move faster than the other weights


class CopyingSettings(GeneratorConfig):
    history_words: PositiveInt
    fact_cells: PositiveInt
    masking: Share


class CellBatch(NamedTuple):
    vectors_bsd: Tensor
    emits_bs: Tensor
    present_bs: Tensor


class CopyingGenerator(Generator):
    view = "raw"

    def __init__(self, config: CopyingSettings, vocabulary: Vocabulary, *, width: int) -> None:
        super().__init__(config, vocabulary)
        self.masking = config.masking
        self.cell_table = nn.Parameter(0.1 * torch.randn(len(vocabulary), width))

    def cells(self, memories: Sequence[Cells]) -> CellBatch:
        """Each cell's vector is the sum of its bag's."""
        longest, widest = np.max([memory.bags_sf.shape for memory in memories], axis=0)
        bags = np.zeros((len(memories), max(longest, 1), widest), np.int64)
        emits = np.zeros(bags.shape[:2], np.int64)
        for row, (bags_sf, emits_s) in enumerate(memories):
            bags[row, : len(bags_sf), : bags_sf.shape[1]], emits[row, : len(emits_s)] = bags_sf, emits_s
        bags_bsf, emits_bs = torch.from_numpy(bags).to(self.device), torch.from_numpy(emits).to(self.device)
        present_bs = bags_bsf[:, :, 0] != PAD
        bags_bsf[:, :, 0] = self.masked(bags_bsf[:, :, 0], emits_bs != PAD)
        used_bsf = bags_bsf != PAD
        sizes_n = used_bsf.sum(dim=2).flatten()
        vectors_nd = functional.embedding_bag(
            bags_bsf[used_bsf], self.cell_table, sizes_n.cumsum(0) - sizes_n, mode="sum"
        )
        return CellBatch(_CELL_SCALE * vectors_nd.unflatten(0, emits_bs.shape), emits_bs, present_bs)

    def masked(self, tokens: Tensor, is_copyable: Tensor) -> Tensor:
        """In training, some copyable words are hidden, so that a word never seen is copied like any other."""
        if not self.training:
            return tokens
        return tokens.masked_fill(is_copyable & (torch.rand(tokens.shape, device=self.device) < self.masking), UNK)

    def embed_previous(self, previous_bkt: Tensor, emits_bs: Tensor) -> tuple[Tensor, Tensor]:
        """The previous tokens' vectors [batch, q, width], and which cells hold each of them [batch, q, cells]."""
        previous_bq = previous_bkt.flatten(1)
        holds_bqs = (emits_bs[:, None] == previous_bq[:, :, None]) & (emits_bs != PAD)[:, None]
        return self.embed(self.masked(self.writable(previous_bq), holds_bqs.any(dim=2))), holds_bqs.float()


def mean_of(holds_bqs: Tensor, vectors_bsd: Tensor) -> Tensor:
    """The mean of the cells that hold a token, or zero. It tells the decoder which record it is speaking of."""
    return holds_bqs @ vectors_bsd / holds_bqs.sum(dim=2, keepdim=True).clamp(min=1)
