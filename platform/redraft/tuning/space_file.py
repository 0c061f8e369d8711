"""Reads a YAML file that gives ranges or choices for config keys."""

from importlib.resources import files
from math import exp, floor, log
from typing import Annotated, Any, Self

import yaml
from pydantic import Discriminator, Field, Tag, ValidationError, model_validator

from redraft.conf.schema import Section
from redraft.conversations.source import text_source
from redraft.errors import ConfigError

_SHIPPED = files("tune_spaces")
_MAX_CHARS = 100_000


class Range(Section):
    """Of whole numbers, if `low` and `high` are written as such."""

    model_config = Section.model_config | {"allow_inf_nan": False}

    low: int | float
    high: int | float
    step: int | float | None = Field(None, gt=0)
    log: bool = False
    above: str | None = None  # a key searched before this one

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.low > self.high:
            raise ValueError(f"low ({self.low}) is above high ({self.high})")
        if self.log and (self.low <= 0 or self.step):
            raise ValueError("log needs a low above 0, and no step")
        return self

    @property
    def is_whole(self) -> bool:
        return all(isinstance(number, int) for number in (self.low, self.high, self.step or 1))

    def over(self, bound: float) -> "Range":
        step = self.step or (1 if self.is_whole else 1e-6)
        steps = max(floor(round((bound - self.low) / step, 9)) + 1, 0)
        return self.model_copy(update={"low": min(round(self.low + steps * step, 9), self.high)})

    def at(self, share: float) -> float:
        value = (
            self.low * exp(share * log(self.high / self.low)) if self.log else self.low + share * (self.high - self.low)
        )
        step = self.step or (1 if self.is_whole else None)
        return min(self.low + round((value - self.low) / step) * step if step else value, self.high)


Choices = Annotated[list[bool | int | float | str | None], Field(min_length=1)]
Dimension = Annotated[
    Annotated[Range, Tag("range")] | Annotated[Choices, Tag("choices")],
    Discriminator(lambda given: "choices" if isinstance(given, list) else "range"),
]


class SpaceFile(Section):
    include: tuple[str, ...] = ()
    fixed: dict[str, Any] = Field({})
    search: dict[str, Dimension] = Field({})


def shipped_spaces() -> list[str]:
    return sorted(file.name.removesuffix(".yaml") for file in _SHIPPED.iterdir() if file.name.endswith(".yaml"))


def read_space(name: str) -> SpaceFile:
    if name in shipped_spaces():
        text = (_SHIPPED / f"{name}.yaml").read_text(encoding="utf-8")
    elif not name.lower().endswith((".yaml", ".yml")):
        raise ConfigError(f"no search space {name!r}; name a .yaml file, or one of {', '.join(shipped_spaces())}.")
    else:
        with text_source(name) as source, source.open_text() as stream:
            text = stream.read(_MAX_CHARS + 1)
        if len(text) > _MAX_CHARS:
            raise ConfigError(f"{name} is longer than the limit of {_MAX_CHARS:,} characters")
    try:
        own = SpaceFile.model_validate(yaml.safe_load(text) or {})
    except (yaml.YAMLError, RecursionError) as error:
        raise ConfigError(f"{name} is not valid YAML: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        where = " > ".join(str(part) for part in first["loc"][:4] if part not in ("range", "choices")) or "the file"
        raise ConfigError(f"{name}: {where}: {first['msg'].removeprefix('Value error, ')}") from None
    if unknown := [one for one in own.include if one not in shipped_spaces()]:
        raise ConfigError(f"{name} includes {unknown[0]!r}, which is not one of {', '.join(shipped_spaces())}")
    parts = [*map(read_space, own.include), own]
    fixed = {key: value for part in parts for key, value in part.fixed.items()}
    search = {key: dimension for part in parts for key, dimension in part.search.items()}
    if not search:
        raise ConfigError(f"{name} has no keys under `search`")
    return SpaceFile(fixed=fixed, search=search)
