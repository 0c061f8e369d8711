"""The service's own settings, and the plan that every replica is given."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

import yaml
from pydantic import BaseModel, Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from redraft.conf.compose import key_of, overridden
from redraft.conf.schema import Section
from redraft.errors import ConfigError
from redraft.storage.files import ModelFiles

# Each takes a thread switch or an object-store round trip out of every hop between deployments.
SERVE_ENVIRONMENT = {
    "RAY_SERVE_RUN_USER_CODE_IN_SEPARATE_THREAD": "0",
    "RAY_SERVE_RUN_ROUTER_IN_SEPARATE_LOOP": "0",
    "RAY_SERVE_USE_GRPC_BY_DEFAULT": "1",
    "RAY_SERVE_LOG_TO_STDERR": "0",
    "RAY_SERVE_FREEZE_GC_ON_STARTUP": "1",
}
_HANDOFF = "serve.handoff"


class ServeConfig(Section):
    """The values, and what they mean, are in serve.yaml."""

    topology: Literal["fused", "split"]
    deadline_seconds: PositiveFloat
    max_waiting: PositiveInt
    min_replicas: PositiveInt
    max_replicas: PositiveInt
    upscale_seconds: NonNegativeFloat
    downscale_seconds: NonNegativeFloat
    replica_cpus: PositiveFloat
    generator_gpus: float = Field(ge=0, le=1)
    handoff: str = Field(min_length=1)

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.min_replicas > self.max_replicas:
            raise ValueError(f"min_replicas ({self.min_replicas}) is above max_replicas ({self.max_replicas})")
        if self.generator_gpus and self.topology == "fused":
            raise ValueError("generator_gpus needs serve.topology=split")
        return self


class _File(Section):
    serve: ServeConfig


class Plan(BaseModel):
    model: str
    fingerprint: str  # a replica that starts later must find this very model there
    generators: list[str]
    state: str
    overrides: list[str]  # of the model's own settings
    serve: ServeConfig

    @classmethod
    def of(cls, model: str, state: str, overrides: Sequence[str]) -> "Plan":
        own = [override for override in overrides if key_of(override).startswith("serve.")]
        defaults = yaml.safe_load(Path(__file__).with_name("serve.yaml").read_text(encoding="utf-8"))
        for override in [override for override in own if key_of(override) == _HANDOFF]:  # a sentence is not YAML
            own.remove(override)
            defaults["serve"]["handoff"] = override.partition("=")[2].replace("${", r"\${")
        files = ModelFiles(model)
        if not state:
            raise ConfigError("a service needs a state, which is a place that every replica can reach")
        return cls(
            model=model,
            fingerprint=files.manifest.fingerprint,
            generators=files.generators(),
            state=state,
            overrides=[override for override in overrides if not key_of(override).startswith("serve.")],
            serve=overridden(_File, defaults, own).serve,
        )
