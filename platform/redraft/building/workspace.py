"""Caches the results of a build's stages, for a resumed build and for the other trials of a search.

Only results without customer text are written to storage. All others stay in memory, or go to the encrypted spill.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from redraft.building.codecs import Codec
from redraft.building.spill import SpillStore
from redraft.conversations.identity import digest
from redraft.errors import DataError, StorageError
from redraft.progress import console
from redraft.storage.places import Place

T = TypeVar("T")

StageId = tuple[str, str]  # name and cache key

_STAGE_SUFFIX, _JOURNAL_SUFFIX = ".safetensors", ".json"


class Workspace:
    """The stage cache of one build or search. Every `key` must cover all inputs of the stage's result."""

    def __init__(
        self, root: Place, spill: SpillStore | None = None, loaders: Mapping[StageId, Callable[[], Any]] | None = None
    ) -> None:
        self.root, self.stages, self.curves = root, root / "stages", root / "tensorboard"
        self.spill = spill or SpillStore(self.stages / "spill")
        self._loaders = loaders or {}
        self._latest: dict[str, tuple[str, Any]] = {}
        self._shared_names: set[str] = set()

    def get_stage_path(self, name: str, key: str) -> Place:
        return self.stages / f"{name.replace(' ', '-')}-{key}{_STAGE_SUFFIX}"

    def get_journal_path(self, key: str) -> Place:
        return self.stages / f"trials-{key}{_JOURNAL_SUFFIX}"

    def load_or_compute(self, name: str, key: str, compute: Callable[[], T], codec: Codec[T]) -> T:
        """Cache the result in storage. What `codec` encodes outlives a killed build: it must have no customer text."""
        path = self.get_stage_path(name, key)

        def load_result() -> T:
            if path.is_file():
                with path.naming_failures("read"), suppress(ValueError):  # a power failure can truncate the file
                    result = codec.decode(path.read_bytes())
                    console.print(f"Already done: {name}.")
                    return result
            result = compute()
            path.write_bytes(codec.encode(result))
            return result

        return self.memoize_result(name, key, load_result)

    def memoize_result(self, name: str, key: str, compute: Callable[[], T], *, is_shared: bool = False) -> T:
        """Cache the latest result of each `name` in memory. If `is_shared`, `copy_for_workers` includes it."""
        if self._latest.get(name, ("",))[0] != key:
            self._latest.pop(name, None)  # frees the previous result before the next is allocated
            self._latest[name] = key, self._loaders.get((name, key), compute)()
        if is_shared:
            self._shared_names.add(name)
        return cast(T, self._latest[name][1])

    def copy_for_workers(self, publish: Callable[[Any], Callable[[], Any]]) -> "Workspace":
        """Return a copy with an empty memory cache, which fetches shared results on first use. `publish` takes a result
        and returns a function that fetches it in another process."""
        results = {(name, key): result for name, (key, result) in self._latest.items() if name in self._shared_names}
        return Workspace(self.root, self.spill, {stage_id: publish(result) for stage_id, result in results.items()})

    def remove_temporary_files(self) -> None:
        """Remove all but finished stages and journals: the spill, partial writes, Ray Train's run directories, and the
        pickles of earlier versions."""
        for name in {name.partition("/")[0] for name in self.stages.names()}:
            if not name.endswith((_STAGE_SUFFIX, _JOURNAL_SUFFIX, ".gitignore")):
                (self.stages / name).remove()

    def remove_stages(self) -> None:
        """Remove everything except the training curves."""
        self.stages.remove()
        if self.root.is_local:
            with suppress(OSError):
                Path(self.root.path).rmdir()


@contextmanager
def open_workspace(out: str | Path, storage: str | Path | None) -> Iterator[Workspace]:
    """Finished stages are kept only if the block fails in a way that a rerun can resume from."""
    model = Place.at(out)
    workspace = Workspace(model.beside(".work") if model.is_local else Place.at(f"{model.name}.work"))
    if storage is not None:
        with suppress(StorageError):  # `storage` may be set because the default location is inaccessible
            workspace.remove_temporary_files()
        workspace = Workspace(Place.at(storage) / f"{model.name}-{digest(model.path)[:8]}.work")
    if workspace.root.is_local:
        _make_private(workspace.stages, is_default=storage is None)
    (workspace.stages / ".gitignore").write_bytes(b"*\n")
    workspace.remove_temporary_files()
    try:
        yield workspace
    except DataError:
        workspace.remove_stages()
        raise
    except BaseException:
        with suppress(StorageError):  # must not mask the original error; the next build retries the removal
            workspace.remove_temporary_files()
        raise
    workspace.remove_stages()


def _make_private(stages: Place, *, is_default: bool) -> None:
    with stages.naming_failures("write"):
        Path(stages.path).mkdir(0o700, parents=True, exist_ok=True)
    status = Path(stages.path).stat()
    if is_default and status.st_uid != os.getuid():  # its owner could substitute the model's weights
        raise StorageError(f"{stages} belongs to another user; remove it, or name another place with --storage")
