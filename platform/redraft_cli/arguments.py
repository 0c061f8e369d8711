"""Arguments that several commands share."""

import re
from collections.abc import Sequence
from pathlib import Path

_OVERRIDE = re.compile(r"\+{0,2}[A-Za-z_][\w.]*=")


def split_overrides(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Paths, and KEY=VALUE overrides. A path that exists is a path, even if it is `day=1/logs.jsonl`."""
    overrides = [argument for argument in arguments if _OVERRIDE.match(argument) and not Path(argument).exists()]
    return [argument for argument in arguments if argument not in overrides], overrides
