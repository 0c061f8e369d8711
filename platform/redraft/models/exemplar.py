"""The exemplar encoder-decoder of Pandey et al. 2018, "Exemplar Encoder-Decoder for Neural Conversation Generation"."""

from collections.abc import Sequence
from math import ceil

import torch
from pydantic import Field
from torch import Tensor, nn

from redraft.conf.schema import GeneratorConfig
from redraft.models.decoder import AttentionDecoder
from redraft.models.generator import Generator, State, per_target
from redraft.models.items import Item, Targets
from redraft.models.layers import BiRNN, Encoded, last_of, recurrent, softmax_over
from redraft.models.settings import TopSettings
from redraft.models.vocabulary import Vocabulary


class HierarchicalEncoder(nn.Module):
    """One network reads each utterance, and another reads the utterances."""

    def __init__(self, config: GeneratorConfig) -> None:
        super().__init__()
        self.words = BiRNN(config, config.embedding)
        self.utterances = recurrent(config, config.hidden, config.hidden)

    def forward(self, contexts: Sequence[Targets], owner: Generator) -> Encoded:
        """Contexts have equally many utterances. Those at one place are alike in length, and are read together."""
        read = [owner.read(self.words, utterances) for utterances in zip(*contexts, strict=True)]
        summaries = [utterance.summary_bd * utterance.present_bs[:, :1] for utterance in read]
        return Encoded(
            torch.cat([utterance.states_bsd for utterance in read], dim=1),
            self.utterances(torch.stack(summaries, dim=1))[0][:, -1],
            torch.cat([utterance.present_bs for utterance in read], dim=1),
        )


class ExemplarConfig(TopSettings):
    scoring_size: int = Field(gt=0, multiple_of=2)
    attends: bool
    weighted_share: float = Field(gt=0, le=1)


class ExemplarEncoderDecoder(AttentionDecoder):
    settings = ExemplarConfig

    def __init__(self, config: ExemplarConfig, vocabulary: Vocabulary) -> None:
        width = config.hidden + config.scoring_size
        super().__init__(config, vocabulary, sources=int(config.attends), start=width, condition=config.embedding)
        self.weighted_share = config.weighted_share
        self.context_encoder = HierarchicalEncoder(config)
        self.scoring_encoder = HierarchicalEncoder(config.model_copy(update={"hidden": config.scoring_size}))
        self.reply_encoder = recurrent(config, config.embedding, config.scoring_size)
        self.to_condition = nn.Linear(width, config.embedding)

    def similarities(self, items: Sequence[Item]) -> Tensor:
        """How like each exemplar's context is to the item's, as a distribution [batch, exemplars]."""
        counts_b = torch.tensor([len(item.prototypes) for item in items], device=self.device)
        present_bk = torch.arange(int(counts_b.max()), device=self.device) < counts_b[:, None]
        if present_bk.shape[1] == 1:
            return present_bk.float()
        # Stored contexts are sets of terms, so the item's own is read as one too.
        contexts = [*(item.terms for item in items), *(one.terms for item in items for one in item.prototypes)]
        vectors_nd = self.scoring_encoder([(terms.earlier, terms.last) for terms in contexts], self).summary_bd
        scores_n = (vectors_nd[: len(items)].repeat_interleave(counts_b, dim=0) * vectors_nd[len(items) :]).sum(dim=1)
        scores_bk = scores_n.new_zeros(present_bk.shape).masked_scatter(present_bk, scores_n)
        return softmax_over(scores_bk[:, None], present_bk)[:, 0]

    def encode(self, items: Sequence[Item]) -> State:
        best = self.similarities(items).argmax(dim=1).tolist()
        return self._from_exemplars(items, list(enumerate(best)))

    def forward(self, items: Sequence[Item], targets: Targets, progress: float = 0.0) -> Tensor:
        """The log-likelihood under each exemplar, weighted by its similarity, which so learns to favour useful ones.

        That costs a decoding for each exemplar, so items past the weighted share get one exemplar at random.
        """
        weighted = ceil(self.weighted_share * len(items))
        pairs = [(row, k) for row, item in enumerate(items[:weighted]) for k in range(len(item.prototypes))]
        weights_n = self.similarities(items[:weighted])[[row for row, _ in pairs], [k for _, k in pairs]]
        pairs += [(row, int(torch.randint(len(items[row].prototypes), ()))) for row in range(weighted, len(items))]
        repeated = [targets[row] for row, _ in pairs]
        surprisal_n = per_target(self.surprisal_from(self._from_exemplars(items, pairs), repeated), repeated)
        total = weights_n @ surprisal_n[: len(weights_n)] + surprisal_n[len(weights_n) :].sum()
        return total / self.weight_of(targets)

    def _from_exemplars(self, items: Sequence[Item], pairs: Sequence[tuple[int, int]]) -> State:
        """A source for each pair of an item and one of its exemplars."""
        rows_n = torch.tensor([row for row, _ in pairs], device=self.device)
        contexts = self.context_encoder([item.turns for item in items], self)
        contexts = Encoded(*(tensor.index_select(0, rows_n) for tensor in contexts))
        replies_ns = self.padded([items[row].prototypes[k].reply for row, k in pairs])
        replies_nd = last_of(self.reply_encoder(self.embed(replies_ns))[0], replies_ns.bool())
        exemplar_nd = torch.cat([contexts.summary_bd, replies_nd], dim=1)
        return self.begin(exemplar_nd, [contexts] * len(self.attentions), self.to_condition(exemplar_nd))
