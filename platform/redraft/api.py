"""The Python API. The imports wait inside the functions, so that `import redraft` does not load PyTorch."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from redraft.building.report import BuildReport
    from redraft.conversations.options import ReadOptions
    from redraft.pipeline.model import Model


def load(model: str | Path, overrides: Sequence[str] = (), *, state: str | Path | None = None) -> Model:
    """Opens a model from a folder or an object store. `overrides` may change `index` and `answer` settings."""
    from redraft.pipeline.model import Model
    from redraft.state.location import check_state_exists
    from redraft.storage.model import ModelDirectory

    if state:
        check_state_exists(state)
    return Model(ModelDirectory(model, overrides, state))


def build(
    data: str | Path | Sequence[str | Path],
    out: str | Path,
    overrides: Sequence[str] = (),
    *,
    faq: Sequence[str | Path] = (),
    facts: str | Path | None = None,
    facts_public: bool = False,
    facts_owner: str | None = None,
    options: ReadOptions | None = None,
    storage: str | Path | None = None,
    state: str | Path | None = None,
) -> BuildReport:
    """Does what `redraft build` does, all in this process."""
    from redraft.building.build import build_model
    from redraft.building.compute import Compute
    from redraft.building.inputs import Inputs
    from redraft.conf.compose import compose_config
    from redraft.knowledge.table import facts_file

    config, paths = compose_config(overrides), [data] if isinstance(data, str | Path) else data
    file = facts_file(facts, facts_public, facts_owner, options.encoding if options else "utf-8")
    return build_model(Inputs.read(paths, faq, file, options, out, state), out, config, Compute(), storage)
