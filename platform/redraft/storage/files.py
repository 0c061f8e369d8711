"""A model directory's files: read from any path or object store, and written all at once or not at all."""

import json
import re
import shutil
import tempfile
from collections.abc import Mapping
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path

import pyarrow
from pydantic import BaseModel, Field, ValidationError

from redraft.conversations.identity import digest
from redraft.errors import ModelError
from redraft.storage.places import Place

FORMAT_VERSION = 4
MANIFEST = "manifest.json"

_VERSION = re.compile(r"files-[0-9a-f]{16}/")


class Versioned(BaseModel):
    format_version: int


class StateReference(BaseModel):
    """The state that a model was written with."""

    uri: str
    key_name: str  # of the key that encrypts the model's origins
    is_explicit: bool  # if so, the model uses this state wherever it is copied to


class Manifest(Versioned):
    redraft_version: str
    fingerprint: str  # of the files
    data_fingerprint: str
    files: dict[str, str]  # checksums
    folder: str = Field("", pattern=f"^({_VERSION.pattern})?$")  # that they are in, on an object store
    state: StateReference | None = None  # formats 1 to 3 have none, and their origins are not encrypted


def _checksum(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


class ModelFiles:
    def __init__(self, location: str | Path) -> None:
        self._root = Place.at(location, ModelError)
        self.location = location = str(self._root)
        try:
            manifest = (self._root / MANIFEST).read_bytes()
            if (found := Versioned.model_validate_json(manifest).format_version) > FORMAT_VERSION:
                raise ModelError(
                    f"{location} has format version {found}; this Redraft reads up to {FORMAT_VERSION}. Upgrade it."
                )
            self.manifest = Manifest.model_validate_json(manifest)
        except (FileNotFoundError, NotADirectoryError):
            raise ModelError(f"{location} is not a Redraft model: it has no {MANIFEST}") from None
        except ValidationError:
            raise ModelError(f"{location} is not a Redraft model: its {MANIFEST} cannot be read") from None
        except (OSError, pyarrow.ArrowException) as error:
            raise ModelError(f"cannot open {location}: {error}") from None

    def __contains__(self, name: str) -> bool:
        return name in self.manifest.files

    def __getitem__(self, name: str) -> bytes:
        try:
            data = (self._root / (self.manifest.folder + name)).read_bytes()
        except OSError as error:
            raise ModelError(f"cannot read {name} of {self.location}: {error}") from None
        if _checksum(data) != self.manifest.files[name]:
            raise ModelError(f"{name} of {self.location} is damaged, or was changed after the build")
        return data

    def generators(self) -> list[str]:
        return [name for name in json.loads(self["config.json"])["generator"] if f"generator-{name}.json" in self]

    def copy_to(self, out: Path) -> None:
        write_files(
            out, {name: self[name] for name in self.manifest.files}, self.manifest.model_copy(update={"folder": ""})
        )

    def verify(self) -> None:
        for name in self.manifest.files:
            self[name]


def check_destination(out: str | Path) -> None:
    """A build replaces a model and nothing else, so it refuses a folder that holds anything more."""
    place = Place.at(out, ModelError)
    if place.is_file():
        raise ModelError(f"{place} is a file; name a folder for the model")
    path = Path(place.path)
    present = [f"{entry.name}{'/' * entry.is_dir()}" for entry in path.glob("*")] if place.is_local else place.names()
    known = {MANIFEST, *ModelFiles(out).manifest.files} if MANIFEST in present else set()
    if foreign := sorted(name for name in present if name not in {*known, ".DS_Store"} and not _VERSION.match(name)):
        raise ModelError(f"{place} holds {foreign[0]}, which is not part of a model; move it, or name another folder")
    if not place.is_local:
        probe = place / f"files-{'0' * 16}/probe"
        probe.write_bytes(b"")
        probe.remove()
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise ModelError(f"cannot write to {path.parent}: {error.strerror}") from None


def manifest_of(files: Mapping[str, bytes], data_fingerprint: str, state: StateReference | None) -> Manifest:
    checksums = {name: _checksum(files[name]) for name in sorted(files)}
    return Manifest(
        format_version=FORMAT_VERSION,
        redraft_version=version("redraft"),
        fingerprint=digest(checksums),
        data_fingerprint=data_fingerprint,
        files=checksums,
        state=state,
    )


def write_files(out: str | Path, files: Mapping[str, bytes], manifest: Manifest) -> None:
    """Whatever fails, a model that was there is still there."""
    check_destination(out)
    place = Place.at(out, ModelError)
    (_write_to_disk if place.is_local else _write_to_store)(place, files, manifest)


def _write_to_store(out: Place, files: Mapping[str, bytes], manifest: Manifest) -> None:
    """A store cannot rename. So each version's files have a folder, and writing the manifest is the swap."""
    folder = f"files-{manifest.fingerprint}/"
    for name, data in files.items():
        (out / (folder + name)).write_bytes(data)
    (out / MANIFEST).write_bytes(manifest.model_copy(update={"folder": folder}).model_dump_json(indent=2).encode())
    for name in out.names():
        if name != MANIFEST and not name.startswith(folder):
            (out / name).remove()


def _write_to_disk(out: Place, files: Mapping[str, bytes], manifest: Manifest) -> None:
    """Writes beside `out`, then swaps by renaming."""
    path = Path(out.path)
    work = Path(tempfile.mkdtemp(prefix=f".{path.name}.", dir=path.parent))
    new, old = work / "new", work / "old"
    try:
        new.mkdir()
        for name, data in {**files, MANIFEST: manifest.model_dump_json(indent=2).encode()}.items():
            (new / name).write_bytes(data)
        if path.exists():
            path.rename(old)
        new.rename(path)
    except OSError as error:
        raise ModelError(f"cannot write {out}: {error.strerror}") from None
    finally:
        if old.exists() and not path.exists():
            old.rename(path)
        shutil.rmtree(work)
