"""A pretrained sentence encoder. Its weights never change, so its cosines mean the same in every model."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import nn

from redraft.models.hub import Architecture
from redraft.models.vocabulary import pad
from redraft.progress import track
from redraft.text.word_vectors import Vectors, unit

_MAX_TOKENS, _MAX_CHARS = 128, 2000
_TOGETHER = 64


class SentenceEncoder(nn.Module):
    def __init__(self, architecture: Architecture, weights_from: str | None = None) -> None:
        super().__init__()
        self.architecture, self.network = architecture, architecture.network(weights_from).eval()
        self.size: int = self.network.config.hidden_size
        self._tokenizer = architecture.new_tokenizer(_MAX_TOKENS)
        self.vector = lru_cache(maxsize=1 << 14)(self._vector)

    def _vector(self, text: str) -> Vectors:
        """Alone, so that an answer never depends on what it was batched with."""
        vector: Vectors = self._encode([text])[0]
        return vector

    def vectors(self, texts: Sequence[str], description: str | None = None) -> Vectors:
        """Of unit length. With a `description`, it shows its progress."""
        order, vectors = np.argsort(list(map(len, texts)), kind="stable"), np.zeros((len(texts), self.size), np.float32)
        starts = range(0, len(texts), _TOGETHER)
        for start in track(starts, description) if description else starts:
            rows = order[start : start + _TOGETHER]
            vectors[rows] = self._encode([texts[row] for row in rows])
        return vectors

    @torch.inference_mode()
    def _encode(self, texts: Sequence[str]) -> Vectors:
        encoded, device = [self._tokenizer.encode(text[-_MAX_CHARS:]) for text in texts], self.network.device
        ids_bs, present_bs = (
            pad(rows).to(device) for rows in zip(*((one.ids, one.attention_mask) for one in encoded), strict=True)
        )
        states_bsd = self.network(input_ids=ids_bs, attention_mask=present_bs).last_hidden_state
        return unit((states_bsd * present_bs[:, :, None]).sum(dim=1).cpu().numpy())
