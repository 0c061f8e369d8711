"""The speaker and speaker-addressee models of Li et al. 2016, "A Persona-Based Neural Conversation Model"."""

from collections.abc import Sequence

import torch
from pydantic import PositiveInt
from torch import nn

from redraft.conf.schema import GeneratorConfig, Share
from redraft.models.decoder import AttentionDecoder
from redraft.models.generator import State
from redraft.models.items import Item
from redraft.models.layers import BiRNN
from redraft.models.vocabulary import Vocabulary


class SpeakerConfig(GeneratorConfig):
    speaker_size: PositiveInt
    addressee: bool
    anonymous: Share


class SpeakerModel(AttentionDecoder):
    settings = SpeakerConfig
    knows_speakers = True

    def __init__(self, config: SpeakerConfig, vocabulary: Vocabulary) -> None:
        size = config.speaker_size
        super().__init__(config, vocabulary, sources=1, start=config.hidden, condition=size)
        self.anonymous = config.anonymous
        self.encoder = BiRNN(config, config.embedding)
        self.speakers = nn.Embedding(1 + len(vocabulary.speakers), size)
        self.interaction = nn.Linear(2 * size, size, bias=False) if config.addressee else None
        nn.init.normal_(self.speakers.weight, std=0.02)

    def encode(self, items: Sequence[Item]) -> State:
        speakers_b2 = torch.tensor([item.speakers for item in items], device=self.device)
        if self.training:  # so that the vector of an unknown speaker is that of the average one
            speakers_b2 = speakers_b2 * (torch.rand(speakers_b2.shape, device=self.device) >= self.anonymous)
        # Each speaker is met so seldom that its vector must move faster than the other weights.
        vectors_b2d = 8 * self.speakers(speakers_b2)
        voice_bd = self.interaction(vectors_b2d.flatten(1)).tanh() if self.interaction else vectors_b2d[:, 0]
        source = self.read(self.encoder, [item.context for item in items])
        return self.begin(source.summary_bd, [source], voice_bd)
