"""Resolves Hydra overrides, once, into a typed config."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from hydra import compose, initialize_config_dir
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import ValidationError
from yaml import YAMLError

from redraft.conf.schema import Config, Section
from redraft.errors import ConfigError

S = TypeVar("S", bound=Section)

_FOLDER = Path(__file__).parent
GROUPS = ("index", "generator", "memory", "encoder", "preset", "variant")
_OPEN_MAPPINGS = ("answer.profile", "answer.escalate")  # whose keys are the user's own
_RUNTIME_SECTIONS = ("index", "answer")  # the rest is what the model was trained with


def compose_config(overrides: Sequence[str] = ()) -> Config:
    choices = [override for override in overrides if key_of(override) in GROUPS]
    for choice in choices:
        group, _, options = choice.partition("=")
        known = choices_of(key_of(choice))
        for option in options.strip("[]").split(","):
            if option.strip() not in known:
                raise ConfigError(f"no {group} {option!r}; {_nearest(option, known)} Choose from {', '.join(known)}.")
        members = [option.strip().removesuffix("_paper") for option in options.strip("[]").split(",")]
        if len(set(members)) < len(members):
            raise ConfigError(f"{choice} names one generator twice; a model holds it at one size.")
    return overridden(Config, _composed(tuple(choices)), [o for o in overrides if o not in choices])


def adjust_config(config: Config, overrides: Sequence[str]) -> Config:
    """A built model's config, with overrides of the settings that can still change."""
    for override in overrides:
        if key_of(override).partition(".")[0] not in _RUNTIME_SECTIONS:
            raise ConfigError(f"{key_of(override)} cannot change after a build; only index and answer settings can.")
    settings = config.model_dump()
    if choices := [override for override in overrides if key_of(override) == "index"]:
        settings["index"] = compose_config(choices).index.model_dump()
    return overridden(Config, settings, [o for o in overrides if o not in choices])


def choices_of(group: str) -> list[str]:
    return sorted(path.stem for path in (_FOLDER / group).glob("*.yaml"))


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+")


@cache
def _composed(choices: tuple[str, ...]) -> Any:
    try:
        with initialize_config_dir(str(_FOLDER), version_base="1.3"):
            return OmegaConf.to_container(compose("config", list(choices)), resolve=True)
    except HydraException as error:
        raise ConfigError(str(error).splitlines()[0]) from None


def _with_values(settings: Any, overrides: list[str]) -> Any:
    known = [*_keys(settings), *GROUPS, *_OPEN_MAPPINGS]
    for override in overrides:
        if "=" not in override:
            raise ConfigError(f"{override!r} is not KEY=VALUE.")
        if key_of(override) not in known and not key_of(override).startswith(
            tuple(f"{name}." for name in _OPEN_MAPPINGS)
        ):
            raise ConfigError(f"unknown key {key_of(override)!r}; {_nearest(key_of(override), known)}")
    try:
        changes = OmegaConf.from_dotlist([override.lstrip("+") for override in overrides])
        return OmegaConf.to_container(OmegaConf.merge(settings, changes), resolve=True)
    except (OmegaConfBaseException, YAMLError) as error:
        raise ConfigError(f"cannot read {' '.join(overrides)}: {str(error).splitlines()[0]}") from None


def _keys(settings: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in settings.items():
        yield from _keys(value, f"{prefix}{key}.") if isinstance(value, dict) else [f"{prefix}{key}"]


def _nearest(word: str, known: Iterable[str]) -> str:
    known = list(known)
    same_ending = [key for key in known if key.endswith("." + word.rpartition(".")[2])]
    return f"did you mean {get_close_matches(word, same_ending or known, n=1, cutoff=0)[0]!r}?"


def overridden(kind: type[S], settings: Any, overrides: list[str]) -> S:
    try:
        return kind.model_validate(_with_values(settings, overrides))
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(part) for part in first["loc"] if part not in ("embedded", "opensearch"))
        raise ConfigError(f"{key or 'config'}: {first['msg'].removeprefix('Value error, ')}") from None
