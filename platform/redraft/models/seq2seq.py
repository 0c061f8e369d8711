"""The attention baseline, which retrieves nothing. It can read a persona in front of the conversation."""

from collections.abc import Sequence
from typing import ClassVar

from redraft.models.decoder import AttentionDecoder
from redraft.models.generator import State
from redraft.models.items import Item
from redraft.models.layers import BiRNN
from redraft.models.settings import PersonaSettings
from redraft.models.vocabulary import Vocabulary


class Seq2Seq(AttentionDecoder):
    settings: ClassVar[type[PersonaSettings]] = PersonaSettings

    def __init__(self, config: PersonaSettings, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary, sources=1, start=config.hidden)
        self.encoder = BiRNN(config, config.embedding)

    def source(self, item: Item) -> list[int]:
        return item.source

    def encode(self, items: Sequence[Item]) -> State:
        source = self.read(self.encoder, [self.source(item) for item in items])
        return self.begin(source.summary_bd, [source])
