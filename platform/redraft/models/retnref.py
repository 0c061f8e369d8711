"""Retrieve and Refine, of Weston et al. 2018: a seq2seq model whose source ends in a retrieved reply."""

from collections.abc import Sequence

from redraft.conf.schema import Share
from redraft.models.generator import Decoding, Hypothesis
from redraft.models.items import Item
from redraft.models.seq2seq import Seq2Seq
from redraft.models.settings import GuidedSettings, PersonaSettings
from redraft.models.vocabulary import END, UNK, Vocabulary

SEPARATOR = END  # which no source holds otherwise


class RetNRefConfig(GuidedSettings, PersonaSettings):
    restore_above: Share


class RetNRef(Seq2Seq):
    settings = RetNRefConfig

    def __init__(self, config: RetNRefConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.restore_above = config.restore_above

    def source(self, item: Item) -> list[int]:
        return [*item.source, SEPARATOR, *item.prototypes[0].reply]

    def write(self, items: Sequence[Item], search: Decoding) -> list[list[Hypothesis]]:
        return [
            [self._restored(hypothesis, item.prototypes[0].reply) for hypothesis in found]
            for item, found in zip(items, super().write(items, search), strict=True)
        ]

    def _restored(self, hypothesis: Hypothesis, retrieved: Sequence[int]) -> Hypothesis:
        """RetNRef++: a near copy gives way to the retrieved reply. Overlap is a share of the output's tokens."""
        overlap = sum(token in retrieved for token in hypothesis.tokens) / len(hypothesis.tokens)
        is_near_copy = overlap > self.restore_above and UNK not in retrieved
        return hypothesis._replace(tokens=list(retrieved)) if is_near_copy else hypothesis
