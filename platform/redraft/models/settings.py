"""Settings that several generators share. Those about prototypes also say how training ones are found."""

from typing import Self

from pydantic import PositiveInt, model_validator

from redraft.conf.schema import GeneratorConfig, Share
from redraft.conversations.voice import Whose


class PersonaSettings(GeneratorConfig):
    persona: Whose

    @property
    def persona_read(self) -> Whose:
        return self.persona


class OnePrototype(GeneratorConfig):
    pool: PositiveInt

    @property
    def prototypes_per_item(self) -> int:
        return 1


class BandSettings(OnePrototype):
    """Trains on a reply that is like the logged one, but not the same."""

    min_jaccard: Share
    max_jaccard: Share
    unrelated: Share

    @model_validator(mode="after")
    def _band_is_not_empty(self) -> Self:
        if self.min_jaccard >= self.max_jaccard:
            raise ValueError(f"min_jaccard ({self.min_jaccard}) must be below max_jaccard ({self.max_jaccard})")
        return self


class NeighbourSettings(OnePrototype):
    """Trains on any near neighbour of the logged reply."""

    min_jaccard: Share
    identity: Share


class GuidedSettings(OnePrototype):
    """Trains on the retrieved reply that is nearest to the logged one."""

    unguided: Share


class TopSettings(GeneratorConfig):
    """Reads the first k retrieved replies together."""

    k: PositiveInt
    k_in_use: PositiveInt | None

    @property
    def prototypes_per_item(self) -> int:
        return min(self.k, self.k_in_use or self.k)


class TemplateSettings(TopSettings):
    """Chooses among the first k retrieved replies. Trains on the best of them and a sample of the others."""

    rivals: PositiveInt
