"""Loads a model for a command that owns its process."""

import gc
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import redraft

if TYPE_CHECKING:
    from redraft.models.variations import SentenceEditor
    from redraft.pipeline.model import Model


def load_model(location: str, overrides: Sequence[str], state: str | None = None) -> "Model":
    gc.disable()  # imports and loading make millions of objects and no garbage
    _import_xgboost_alone()
    from redraft.process import settle_process

    model = redraft.load(location, overrides, state=state)
    settle_process()
    gc.enable()
    return model


def _import_xgboost_alone() -> None:
    """It imports scikit-learn if it can, which takes a second, for wrappers that Redraft does not use."""
    if "sklearn" not in sys.modules:
        sys.modules["sklearn"] = None  # type: ignore[assignment]
        import xgboost  # noqa: F401

        del sys.modules["sklearn"]


def load_sentence_editor(location: str) -> "SentenceEditor":
    from redraft.models.variations import sentence_editor
    from redraft.storage.model import ModelDirectory

    directory = ModelDirectory(location)
    return sentence_editor([directory.drafter(name) for name in directory.generators])
