"""The context-aware prototype editor of Wu et al. 2019, "Response Generation by Context-aware Prototype Editing"."""

from collections.abc import Sequence

import torch
from pydantic import NonNegativeInt
from torch import Tensor, nn

from redraft.conf.schema import GeneratorConfig
from redraft.models.decoder import AttentionDecoder
from redraft.models.generator import Generator, State
from redraft.models.items import Item, Targets
from redraft.models.layers import Attention, BiRNN
from redraft.models.settings import BandSettings
from redraft.models.vocabulary import PAD, UNK, Vocabulary


class EditorConfig(BandSettings):
    edit_size: NonNegativeInt
    reads_context: bool


class EditVector(nn.Module):
    """Sums up how two contexts differ, weighing each word by how much it matters to the prototype."""

    def __init__(self, config: GeneratorConfig, size: int | None) -> None:
        """Without a `size`, the two sums are given as they are."""
        super().__init__()
        self.weigh_inserted = Attention(config.hidden, config.embedding, config.hidden // 2, additive=True)
        self.weigh_deleted = Attention(config.hidden, config.embedding, config.hidden // 2, additive=True)
        self.project = nn.Linear(2 * config.embedding, size) if size else None

    def forward(self, prototype_bd: Tensor, items: Sequence[Item], owner: Generator) -> Tensor:
        inserted = [item.terms.without(item.prototypes[0].terms) for item in items]
        deleted = [item.prototypes[0].terms.without(item.terms) for item in items]
        sums = []
        for weigh, rows in ((self.weigh_inserted, inserted), (self.weigh_deleted, deleted)):
            words_bs = owner.padded([[word for word in row if word != UNK] for row in rows])
            sums.append(weigh(prototype_bd[:, None], weigh.remember(owner.embed(words_bs), words_bs != PAD))[:, 0])
        return torch.tanh(self.project(torch.cat(sums, dim=1))) if self.project else torch.cat(sums, dim=1)


class Editor(AttentionDecoder):
    settings = EditorConfig

    def __init__(self, config: EditorConfig, vocabulary: Vocabulary) -> None:
        sources = 2 if config.reads_context else 1  # the prototype, then the context
        start = sources * config.hidden
        super().__init__(config, vocabulary, sources=sources, start=start, condition=config.edit_size, additive=1)
        self.encoders = nn.ModuleList(BiRNN(config, config.embedding) for _ in range(sources))
        self.edit_vector = EditVector(config, config.edit_size) if config.edit_size else None

    def encode(self, items: Sequence[Item]) -> State:
        texts: list[Targets] = [[item.prototypes[0].reply for item in items], [item.context for item in items]]
        sources = list(map(self.read, self.encoders, texts))
        edit_bd = self.edit_vector(sources[0].summary_bd, items, self) if self.edit_vector else None
        return self.begin(torch.cat([source.summary_bd for source in sources], dim=1), sources, edit_bd)
