"""The types and bounds of every setting. The values, and what they mean, are in the YAML files beside this one."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SerializeAsAny,
    model_validator,
)

from redraft.conversations.voice import Whose

Share = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ScrubConfig(Section):
    min_customers: int = Field(ge=3)
    constant_customers: int = Field(ge=3)
    public_logs: bool


class CorpusConfig(Section):
    max_replies: int = Field(ge=100)


class HoldoutConfig(Section):
    share: float = Field(gt=0, le=0.5)
    max_replies: int = Field(ge=20)


class MatcherConfig(Section):
    reply_words: PositiveInt
    width: PositiveInt
    hidden: PositiveInt
    bottleneck: PositiveInt
    epochs: PositiveInt
    rounds: PositiveInt


class RetrieveConfig(Section):
    hits: int = Field(ge=1, le=10_000)
    candidates: PositiveInt
    sure_candidates: PositiveInt
    common_terms: NonNegativeInt
    query_words: int = Field(ge=0, le=200)
    facts: int = Field(ge=1, le=100)
    order: Literal["matcher", "search", "memory"]


class EmbeddedConfig(Section):
    backend: Literal["embedded"]


class OpenSearchConfig(Section):
    backend: Literal["opensearch"]
    url: str = Field(pattern=r"^https?://[^@]+$")  # a password would be stored with the model
    prefix: str = Field(pattern=r"^[a-z0-9][a-z0-9_-]*$")
    timeout_seconds: PositiveFloat
    ca_file: str | None


class GeneratorConfig(Section):
    """What all generators have. Each adds its own settings in its file of `models`."""

    model: str
    embedding: PositiveInt
    hidden: int = Field(gt=0, multiple_of=2)
    layers: PositiveInt
    cell: Literal["gru", "lstm"]
    dropout: float = Field(ge=0, lt=1)
    max_words: PositiveInt
    max_length: PositiveInt
    message_terms: int = Field(gt=0, le=200)
    length_penalty: float = Field(ge=0)
    mmi: NonNegativeInt
    only_with: Literal["facts", "persona", "profile"] | None

    @property
    def prototypes_per_item(self) -> int:
        return 0

    @property
    def persona_read(self) -> Whose:
        return "none"

    @property
    def is_large(self) -> bool:
        """Whether it keeps every core busy, and can afford only a few validation examples."""
        return False

    def training(self, train: "TrainConfig") -> "TrainConfig":
        return train


def _as_its_model_wants(settings: Any) -> Any:
    from redraft.models.registry import GENERATORS  # the models import this module

    if not isinstance(settings, dict):
        return settings
    if settings.get("model") not in GENERATORS:
        raise ValueError(f"model must be one of {', '.join(GENERATORS)}")
    return GENERATORS[settings["model"]].settings.model_validate(settings)


class MemoryConfig(Section):
    persona: Whose
    width: PositiveInt
    hits: NonNegativeInt
    second_hop: float = Field(ge=0)
    keys: PositiveInt
    only_with: Literal["persona"] | None


class EncoderConfig(Section):
    name: str
    max_messages: PositiveInt
    hits: NonNegativeInt


class GenerateConfig(Section):
    prototypes: NonNegativeInt
    beam: PositiveInt


class TrainConfig(Section):
    minutes: PositiveFloat
    max_epochs: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    patience: PositiveInt
    device: Literal["auto", "cpu", "cuda"]
    mixed_precision: bool
    workers: PositiveInt
    ray: bool


class RankConfig(Section):
    retrieved: bool
    rerank: bool
    trees: PositiveInt
    depth: PositiveInt
    learning_rate: PositiveFloat
    close_f1: Share
    variety: Share
    negatives: Literal["retrieved", "sampled"]


class AnswerConfig(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    threshold: Share
    suggestions: PositiveInt
    escalate: dict[str, Annotated[list[Annotated[str, Field(pattern=r"\w")]], Field(min_length=1)]]
    speaker: str | None
    persona: list[str]
    partner_persona: list[str]
    profile: dict[str, str]


class Config(Section):
    seed: NonNegativeInt
    scrub: ScrubConfig
    corpus: CorpusConfig
    holdout: HoldoutConfig
    matcher: MatcherConfig
    retrieve: RetrieveConfig
    index: EmbeddedConfig | OpenSearchConfig = Field(discriminator="backend")
    generator: dict[str, Annotated[SerializeAsAny[GeneratorConfig], BeforeValidator(_as_its_model_wants)]] = {}
    memory: MemoryConfig | None = None
    encoder: EncoderConfig | None = None
    generate: GenerateConfig
    train: TrainConfig
    rank: RankConfig
    answer: AnswerConfig

    @model_validator(mode="after")
    def _has_candidates(self) -> Self:
        if not self.rank.retrieved and not (self.generator and self.generate.prototypes):
            raise ValueError("with rank.retrieved=false, a generator and generate.prototypes above 0 are needed")
        if self.retrieve.order == "memory" and (self.memory is None or self.memory.only_with):
            raise ValueError("retrieve.order=memory needs memory=profile or memory=key_value")
        return self
