"""The generator of Song et al. 2018, "An Ensemble of Retrieval-Based and Generation-Based Human-Computer
Conversation Systems". It reads the query and k retrieved replies, and copies from the replies."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from redraft.models.decoder import AttentionDecoder
from redraft.models.generator import State
from redraft.models.items import Item, Targets
from redraft.models.layers import Attention, BiRNN
from redraft.models.settings import TopSettings
from redraft.models.vocabulary import UNK, Vocabulary

_RELUCTANCE = 3.0  # with every place at even odds, a new model would only ever copy


class MultiSeq2SeqConfig(TopSettings):
    copies: bool


class MultiSeq2Seq(AttentionDecoder):
    settings = MultiSeq2SeqConfig

    def __init__(self, config: MultiSeq2SeqConfig, vocabulary: Vocabulary) -> None:
        sources = config.k + 1
        super().__init__(config, vocabulary, sources=sources, start=sources * config.hidden, combined=2 * config.hidden)
        self.encoders = nn.ModuleList(BiRNN(config, config.embedding) for _ in range(sources))
        self.copying = Attention(config.hidden, config.hidden, config.hidden // 2) if config.copies else None

    def encode(self, items: Sequence[Item]) -> State:
        replies = [
            [item.prototypes[k].reply if k < len(item.prototypes) else [] for item in items]
            for k in range(len(self.encoders) - 1)
        ]
        texts: list[Targets] = [[item.context for item in items], *replies]
        sources = list(map(self.read, self.encoders, texts))
        # The paper's sentence-level attention is this projection of all the summaries into the first state.
        state = self.begin(torch.cat([source.summary_bd for source in sources], dim=1), sources)
        if self.copying is None:
            return state
        emits_bs = torch.cat([self.padded(rows) for rows in replies], dim=1)
        states_bsd = torch.cat([source.states_bsd for source in sources[1:]], dim=1)
        copyable = self.copying.remember(states_bsd, emits_bs > UNK)
        return state._replace(memories=(*state.memories, copyable), emits_bs=emits_bs)

    def combine(self, queries_bqd: Tensor, reads: list[Tensor]) -> list[Tensor]:
        """Word-level attention is normalised within each source, and summed over them."""
        return [queries_bqd, torch.stack(reads).sum(dim=0)]

    def point(self, queries_bqd: Tensor, state: State) -> Tensor | None:
        if self.copying is None:
            return None
        copyable = state.memories[-1]
        odds_bqs = (self.copying.scores(queries_bqd, copyable) - _RELUCTANCE).sigmoid() * copyable.present_bs[:, None]
        return odds_bqs / (1 + odds_bqs.sum(dim=2, keepdim=True))  # the 1 is the vocabulary's
