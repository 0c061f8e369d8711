"""Prototype-then-edit, of Guu et al. 2018, "Generating Sentences by Editing Prototypes". It reads no conversation."""

import zlib
from collections.abc import Sequence
from math import log
from typing import Self

import torch
from pydantic import Field, PositiveFloat, model_validator
from torch import Tensor, nn
from torch.nn import functional

from redraft.conf.schema import GeneratorConfig
from redraft.models.decoder import AttentionDecoder
from redraft.models.generator import State, per_target
from redraft.models.items import Item, Targets
from redraft.models.layers import BiRNN
from redraft.models.settings import NeighbourSettings
from redraft.models.vocabulary import PAD, Vocabulary
from redraft.models.von_mises_fisher import divergence_from_uniform, sample_near


class NeuralEditorConfig(NeighbourSettings):
    edit_size: int = Field(ge=4, multiple_of=2)
    kappa: float = Field(ge=0, le=500)
    norm_noise: PositiveFloat
    max_norm: PositiveFloat

    @model_validator(mode="after")
    def _noise_fits(self) -> Self:
        if self.norm_noise > self.max_norm:
            raise ValueError(f"norm_noise ({self.norm_noise}) must be at most max_norm ({self.max_norm})")
        return self


class LanguageModel(AttentionDecoder):
    """The baseline of the perplexity bound, and its fallback for a sentence that has no neighbour."""

    def __init__(self, config: GeneratorConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, Vocabulary(vocabulary.written, []), sources=0, start=1)

    def encode(self, items: Sequence[Item]) -> State:
        return self.begin(torch.zeros(len(items), 1, device=self.device), [])


class NeuralEditor(AttentionDecoder):
    settings = NeuralEditorConfig

    def __init__(self, config: NeuralEditorConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary, sources=1, start=config.hidden + config.edit_size, condition=config.hidden)
        self.config, self.stop_ids = config, vocabulary.stop_ids
        self.encoder = BiRNN(config, config.embedding)
        self.to_edit = nn.Linear(config.embedding, config.edit_size // 2, bias=False)
        self.to_agenda = nn.Linear(config.hidden + config.edit_size, config.hidden)
        self.language_model = LanguageModel(config, vocabulary)

    @property
    def divergence(self) -> float:
        """Of any posterior from the prior. It is a constant, so training is reconstruction under noise."""
        config = self.config
        return divergence_from_uniform(config.kappa, config.edit_size) + log(config.max_norm / config.norm_noise)

    def edits_between(self, prototypes: Targets, targets: Targets) -> Tensor:
        """The centre of the posterior: what was inserted and what was deleted, as a vector."""
        halves = []
        for having, lacking in ((targets, prototypes), (prototypes, targets)):
            words_bs = self.padded([sorted({*a} - {*b} - self.stop_ids) for a, b in zip(having, lacking, strict=True)])
            halves.append(self.to_edit((self.embed(words_bs) * (words_bs != PAD)[:, :, None]).sum(dim=1)))
        edits_bd = torch.cat(halves, dim=1)
        longest = self.config.max_norm - self.config.norm_noise
        return edits_bd.renorm(2, 0, longest)

    def posterior(self, prototypes: Targets, targets: Targets) -> Tensor:
        edits_bd = self.edits_between(prototypes, targets)
        norms_b1: Tensor = edits_bd.norm(dim=1, keepdim=True)
        means_bd = functional.normalize(torch.where(norms_b1 > 0, edits_bd, torch.randn_like(edits_bd)))
        lengths_b1 = norms_b1 + self.config.norm_noise * torch.rand_like(norms_b1)
        return torch.mul(sample_near(means_bd, self.config.kappa), lengths_b1)

    def prior(self, seeds: Sequence[int]) -> Tensor:
        """A draw for each seed, so that an answer does not depend on its batch."""
        edits = []
        for seed in seeds:
            source = torch.Generator().manual_seed(seed)
            direction_d = functional.normalize(torch.randn(self.config.edit_size, generator=source), dim=0)
            edits.append(direction_d * self.config.max_norm * torch.rand((), generator=source))
        return torch.stack(edits).to(self.device)

    def editing(self, prototypes: Targets, edits_bd: Tensor) -> State:
        prototype = self.read(self.encoder, prototypes)
        plan_bd = torch.cat([prototype.summary_bd, edits_bd], dim=1)
        return self.begin(plan_bd, [prototype], self.to_agenda(plan_bd))

    def encode(self, items: Sequence[Item]) -> State:
        """A variation of each prototype."""
        prototypes = [item.prototypes[0].reply for item in items]
        return self.editing(prototypes, self.prior([zlib.crc32(str(list(one)).encode()) for one in prototypes]))

    def reconstruction(self, prototypes: Targets, targets: Targets) -> Tensor:
        return self.surprisal_from(self.editing(prototypes, self.posterior(prototypes, targets)), targets)

    def elbo(self, prototypes: Targets, targets: Targets) -> Tensor:
        """A one-sample estimate of the lower bound on log p(target | prototype) [batch]."""
        return -per_target(self.reconstruction(prototypes, targets), targets) - self.divergence

    def forward(self, items: Sequence[Item], targets: Targets, progress: float = 0.0) -> Tensor:
        editing = self.reconstruction([item.prototypes[0].reply for item in items], targets).mean()
        return editing + self.language_model.surprisal(items, targets).mean()

    def validation_losses(self, items: Sequence[Item], targets: Targets) -> Tensor:
        return self.reconstruction([item.prototypes[0].reply for item in items], targets)
