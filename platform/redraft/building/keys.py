"""The key of each stage: a digest of all that its result depends on. Equal keys may share a result."""

from dataclasses import dataclass

from redraft.conf.schema import Config
from redraft.conversations.identity import digest
from redraft.models.settings import GuidedSettings, TopSettings

MEMORY, ENCODER = "memory", "encoder"  # the members that are not generators

_ANSWERING_ONLY = {"length_penalty", "k_in_use"}


@dataclass(frozen=True)
class Keys:
    inputs: str
    config: Config
    effort: float = 1.0  # the share of the ranker's lists, and of the training time of `hurried` members
    hurried: frozenset[str] = frozenset()

    def effort_of(self, member: str) -> float:
        return self.effort if member in self.hurried else 1.0

    @property
    def logs(self) -> str:
        return digest(self.inputs, self.config.corpus)

    @property
    def corpus(self) -> str:
        return digest(self.logs, self.config.scrub, self.config.retrieve.facts)

    @property
    def groundwork(self) -> str:
        return digest(self.corpus, self.config.seed, self.config.holdout, self.config.matcher)

    def neighbours(self, pool: int) -> str:
        return digest(self.corpus, self.config.holdout, pool)

    def member(self, name: str) -> str:
        config = self.config
        budget = config.train.model_dump(exclude={"ray"}), list(config.generator), bool(config.memory)
        shared = self.corpus, config.seed, config.holdout, budget, self.effort_of(name)
        if name == MEMORY:
            return digest(*shared, config.memory)
        if name == ENCODER:
            return digest(*shared, config.encoder)
        settings, retrieval = config.generator[name], None
        if settings.mmi:  # its weights are tuned on answers
            retrieval = digest(self.groundwork, self.member(MEMORY), config.retrieve, config.generate, settings)
        elif isinstance(settings, GuidedSettings | TopSettings):
            retrieval = digest(self.groundwork, self.member(MEMORY), config.retrieve.model_dump(exclude={"candidates"}))
        return digest(*shared, name, settings.model_dump(exclude=_ANSWERING_ONLY), retrieval)

    @property
    def lists(self) -> str:
        config, members = self.config, map(self.member, [MEMORY, ENCODER, *self.config.generator])
        answering = config.retrieve, config.generator, config.generate, config.rank.retrieved, config.rank.close_f1
        return digest(self.groundwork, *members, *answering)

    @property
    def ranker(self) -> str:
        return digest(self.lists, self.config.rank, self.config.answer, self.effort)
