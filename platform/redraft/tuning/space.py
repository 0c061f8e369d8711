"""A search space: its points, and the config at each."""

import json
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

from redraft.conf.compose import GROUPS, choices_of, compose_config, key_of
from redraft.conf.schema import Config
from redraft.errors import ConfigError
from redraft.tuning.space_file import Dimension, Range, read_space

Point = dict[str, Any]  # a value for each searched key

_SPLITTING = ("corpus", "holdout")
_EVERY_GENERATOR = "generator.*."
_PROBES = 30


def as_override(key: str, value: object) -> str:
    return f"{key}={value if key in GROUPS else json.dumps(value, ensure_ascii=False)}"


def _member_of(key: str) -> str | None:
    section, *rest = key.split(".")
    return rest[0] if section == "generator" and len(rest) > 1 else "memory" if section == "memory" and rest else None


@dataclass(frozen=True)
class Space:
    dimensions: Mapping[str, Dimension]
    fixed: Point
    overrides: Sequence[str]  # the user's

    @classmethod
    def read(cls, name: str, overrides: Sequence[str]) -> "Space":
        """`name` is a shipped space or a file. A key that `overrides` set is not searched."""
        file, pinned = read_space(name), set(map(key_of, overrides))
        dimensions = {key: dimension for key, dimension in file.search.items() if key not in pinned}
        for place, (key, dimension) in enumerate(file.search.items()):
            if key.partition(".")[0] in _SPLITTING:
                raise ConfigError(
                    f"{name}: {key} cannot be searched, as it decides the turns that all trials are scored on"
                )
            if isinstance(dimension, Range) and dimension.above not in (None, *list(file.search)[:place]):
                raise ConfigError(f"{name}: {key} is above {dimension.above}, which must be searched before it")
        whole = cls(dimensions, file.fixed, overrides)
        return whole.of_members(_members_in(whole.config_at({})))

    def of_members(self, members: Sequence[str]) -> "Space":
        """Without the keys of members that are not among these."""
        kept = {
            key: dimension
            for key, dimension in self.dimensions.items()
            if not _is_absent(key, members) or key.partition(".")[0] in self.dimensions
        }
        if not kept:
            raise ConfigError(
                "nothing to search: each key of the space is set by an override, or is of a member that this config "
                "and these logs do not train"
            )
        return replace(self, dimensions=kept)

    def point(self, choose: Callable[[str, Dimension], Any]) -> Point:
        point: Point = {}
        for key, dimension in self.dimensions.items():
            if isinstance(dimension, Range) and dimension.above:
                bound = (
                    point[dimension.above] if dimension.above in point else _value(self.config_at({}), dimension.above)
                )
                dimension = dimension.over(bound or 0)
            value = choose(key, dimension)
            point[key] = float(f"{value:.4g}") if isinstance(value, float) else value
        return point

    def default_point(self) -> Point:
        """The config's own values, where the space has them."""
        base, point = self.config_at({}), {}
        for key, dimension in self.dimensions.items():
            value = _value(base, key)
            if isinstance(dimension, list) and value in dimension:
                point[key] = value
            elif isinstance(dimension, Range) and isinstance(value, int | float):
                point |= {key: value} if dimension.low <= value <= dimension.high else {}
        return point

    def probes(self) -> list[Config]:
        """The configs at both ends of the space and at random points. A stage that is the same in all is shared."""
        rng, configs, errors = random.Random(0), [], []
        for draw in (lambda: 0.0, lambda: 1.0, *[rng.random] * _PROBES):
            try:
                configs.append(self.config_at(self.point(partial(_drawn, draw))))
            except ConfigError as error:
                errors.append(error)
        if not configs:
            raise errors[0]
        return configs

    def overrides_at(self, point: Point) -> list[str]:
        """What to give `build` for this config."""
        chosen = [as_override(key, value) for key, value in (self.fixed | point).items() if key in GROUPS]
        base = compose_config([*chosen, *(one for one in self.overrides if key_of(one) in GROUPS)])
        members, values = _members_in(base), []
        for key, value in (self.fixed | point).items():
            if key not in GROUPS and not _is_absent(key, members):
                names = base.generator if key.startswith(_EVERY_GENERATOR) else ["*"]
                values += [as_override(key.replace("*", name), value) for name in names]
        return [*chosen, *values, *self.overrides]

    def config_at(self, point: Point) -> Config:
        return compose_config(self.overrides_at(point))


def _members_in(config: Config) -> list[str]:
    return [*config.generator, *["memory"] * bool(config.memory)]


def _is_absent(key: str, members: Sequence[str]) -> bool:
    """A name that no member has is a mistake, and is left for the config to refuse."""
    if key.startswith(_EVERY_GENERATOR):
        return not set(members) - {"memory"}
    return _member_of(key) in {"memory", *choices_of("generator")} - set(members)


def _drawn(draw: Callable[[], float], _key: str, dimension: Dimension) -> Any:
    return dimension[round(draw() * (len(dimension) - 1))] if isinstance(dimension, list) else dimension.at(draw())


def _value(config: Config, key: str) -> Any:
    key = key.replace("*", next(iter(config.generator), ""))
    settings: Any = config.model_dump()
    return reduce(
        lambda section, name: section.get(name) if isinstance(section, dict) else None, key.split("."), settings
    )
