"""Re3Sum, of Cao et al. 2018, "Retrieve, Rerank and Rewrite: Soft Template Based Neural Summarization"."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from redraft.conf.schema import Share
from redraft.models.decoder import AttentionDecoder
from redraft.models.generator import Decoding, Hypothesis, State
from redraft.models.items import Item, Targets
from redraft.models.layers import NEVER, BiRNN, Encoded
from redraft.models.settings import TemplateSettings
from redraft.models.vocabulary import UNK, Vocabulary


class Re3SumConfig(TemplateSettings):
    joint: bool
    unguided: Share


class Re3Sum(AttentionDecoder):
    settings = Re3SumConfig
    writes_unknown = True

    def __init__(self, config: Re3SumConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary, sources=1, start=config.hidden)
        self.unguided = config.unguided
        self.encoder = BiRNN(config, config.embedding)
        # In a pipeline the ranker is a model of its own, and the rewriter learns nothing from its loss.
        self.ranking_embedding = None if config.joint else nn.Embedding(len(vocabulary), config.embedding)
        self.ranking_encoder = None if config.joint else BiRNN(config, config.embedding)
        self.to_template = nn.Linear(config.hidden, config.hidden, bias=False)
        self.saliency_bias = nn.Parameter(torch.zeros(()))

    def saliencies(self, items: Sequence[Item], source: Encoded) -> list[Tensor]:
        """For each item, the logit of each template's ROUGE."""
        counts = [len(item.prototypes) for item in items]
        source_bd = source.summary_bd if self.ranking_encoder is None else self._to_rank([i.context for i in items])
        wanted_nd = self.to_template(source_bd).repeat_interleave(torch.tensor(counts, device=self.device), dim=0)
        templates_nd = self._to_rank([template.reply for item in items for template in item.prototypes])
        return list(((wanted_nd * templates_nd).sum(dim=1) + self.saliency_bias).split(counts))

    def _to_rank(self, rows: Targets) -> Tensor:
        if self.ranking_embedding is None or self.ranking_encoder is None:
            return self.read(self.encoder, rows).summary_bd
        ids_bs = self.padded(rows)
        summary_bd: Tensor = self.ranking_encoder(self.ranking_embedding(ids_bs), ids_bs.bool()).summary_bd
        return summary_bd

    def encode(self, items: Sequence[Item]) -> State:
        source = self.read(self.encoder, [item.context for item in items])
        return self._rewriting(items, source, [int(logits.argmax()) for logits in self.saliencies(items, source)])

    def forward(self, items: Sequence[Item], targets: Targets, progress: float = 0.0) -> Tensor:
        """The rewriter gets the template with the best true ROUGE or, since no ranker is that good, another."""
        source = self.read(self.encoder, [item.context for item in items])
        saliencies = self.saliencies(items, source)
        merits = [torch.tensor([one.merit for one in item.prototypes], device=self.device) for item in items]
        is_unguided = (torch.rand(len(items)) < self.unguided).tolist()
        chosen = [
            int(logits.masked_fill(own == own.max(), NEVER).argmax() if unguided else own.argmax())
            for own, logits, unguided in zip(merits, saliencies, is_unguided, strict=True)
        ]
        ranking = functional.binary_cross_entropy_with_logits(torch.cat(saliencies), torch.cat(merits))
        return ranking + self.surprisal_from(self._rewriting(items, source, chosen), targets).mean()

    def _rewriting(self, items: Sequence[Item], source: Encoded, chosen: Sequence[int]) -> State:
        template = self.read(self.encoder, [item.prototypes[k].reply for item, k in zip(items, chosen, strict=True)])
        states_bsd = torch.cat([source.states_bsd, template.states_bsd], dim=1)  # joined along time
        present_bs = torch.cat([source.present_bs, template.present_bs], dim=1)
        return self.begin(source.summary_bd, [Encoded(states_bsd, source.summary_bd, present_bs)])

    @torch.no_grad()
    def write(self, items: Sequence[Item], search: Decoding) -> list[list[Hypothesis]]:
        state = self.encode(items)
        written = search(self, state)
        gaps = [(row, n) for row, found in enumerate(written) for n, one in enumerate(found) if UNK in one.tokens]
        if gaps:
            state = state.keep(torch.tensor([row for row, _ in gaps], device=self.device))
            _, queries_btd, _ = self.run(self.shifted([written[row][n].tokens for row, n in gaps])[0], state)
            for (row, n), scores_ts in zip(gaps, self.attention(0).scores(queries_btd, state.memories[0]), strict=True):
                written[row][n] = self._replaced(written[row][n], items[row], scores_ts)
        return [[one for one in found if UNK not in one.tokens] for found in written]

    def _replaced(self, hypothesis: Hypothesis, item: Item, scores_ts: Tensor) -> Hypothesis:
        """Each unknown word becomes the word of the source that was most attended to, and none is taken twice."""
        places, tokens = [place for place, copy in enumerate(item.copies) if copy.text], list(hypothesis.tokens)
        for step, token in enumerate(tokens):
            if token == UNK and places:
                tokens[step] = self.output_size + places.pop(int(scores_ts[step, places].argmax()))
        return hypothesis._replace(tokens=tokens)
