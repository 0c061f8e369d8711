"""Files and folders on a disk, or on any store that pyarrow opens."""

import io
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal
from urllib.parse import urlsplit

import pyarrow
from pyarrow.fs import FileSelector, FileSystem, FileType, LocalFileSystem

from redraft.errors import RedraftError, StorageError

_READ_AHEAD = 2**22  # bytes; each read from an object store is a request


@dataclass(frozen=True)
class Place:
    store: FileSystem
    path: str
    shown: str  # as the user gave it, less a URI's credentials and options

    @classmethod
    def at(cls, location: str | Path, error: type[RedraftError] = StorageError) -> "Place":
        if "://" not in str(location):
            return cls(LocalFileSystem(), str(Path(location).resolve()), str(location))
        uri = urlsplit(str(location))
        shown = f"{uri.scheme}://{uri.netloc.rpartition('@')[2] if uri.password else uri.netloc}{uri.path}"
        try:
            store, path = FileSystem.from_uri(str(location))
        except (OSError, pyarrow.ArrowException) as cause:
            raise error(f"cannot open {shown}: {str(cause).replace(str(location), shown)}") from None
        return cls(store, path.rstrip("/"), shown.rstrip("/"))

    def __str__(self) -> str:
        return self.shown

    def __truediv__(self, name: str) -> "Place":
        return Place(self.store, f"{self.path}/{name}", f"{self.shown}/{name}")

    def beside(self, suffix: str) -> "Place":
        return Place(self.store, self.path + suffix, self.shown.rstrip("/") + suffix)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def is_local(self) -> bool:
        return isinstance(self.store, LocalFileSystem)

    def is_file(self) -> bool:
        with self.naming_failures("read"):
            return bool(self.store.get_file_info(self.path).type == FileType.File)

    def exists(self) -> bool:
        with self.naming_failures("read"):
            return bool(self.store.get_file_info(self.path).type != FileType.NotFound)

    def list_children(self) -> list[str]:
        """The sorted names directly in this directory; none if it does not exist."""
        with self.naming_failures("list"), suppress(FileNotFoundError, NotADirectoryError):
            if self.is_local:  # pyarrow would stat each entry, and this runs for every batch of requests
                return sorted(os.listdir(self.path))  # noqa: PTH208
            return sorted(info.base_name for info in self.store.get_file_info(FileSelector(self.path)))
        return []

    def names(self) -> list[str]:
        """Of all files below this folder, relative to it."""
        with self.naming_failures("list"):
            found = self.store.get_file_info(FileSelector(self.path, allow_not_found=True, recursive=True))
        return sorted(info.path.removeprefix(f"{self.path}/") for info in found if info.is_file)

    def open(self, _mode: Literal["rb"] = "rb") -> IO[bytes]:
        return io.BufferedReader(self.store.open_input_file(self.path), _READ_AHEAD)

    def read_bytes(self) -> bytes:
        with self.store.open_input_stream(self.path, compression=None) as stream:
            return bytes(stream.read())

    def write_bytes(self, data: bytes, *, durable: bool = False) -> None:
        """A reader sees all of it or none. If `durable`, it survives a power cut, as it always does on a store."""
        with self.naming_failures("write"):
            path = f"{self.path}.{secrets.token_hex(4)}.part" if self.is_local else self.path
            if self.is_local:
                Path(path).parent.mkdir(parents=True, exist_ok=True)
            with self.store.open_output_stream(path, compression=None) as stream:
                stream.write(data)
            if self.is_local:
                _sync(path, when=durable)
                self.store.move(path, self.path)
                _sync(Path(path).parent, when=durable)

    def remove(self) -> None:
        """A file, or a folder with all that it holds."""
        with self.naming_failures("remove"), suppress(FileNotFoundError):
            (self.store.delete_file if self.is_file() else self.store.delete_dir)(self.path)

    @contextmanager
    def naming_failures(self, action: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(f"cannot {action} {self}: {error}") from None


def get_sibling_uri(uri: str, name: str) -> str:
    """`uri` with `name` as its last component. Credentials and options are kept."""
    path, mark, options = uri.partition("?") if "://" in uri else (uri, "", "")
    return f"{path[: path.rstrip('/').rfind('/') + 1]}{name}{mark}{options}"


def _sync(path: str | Path, *, when: bool) -> None:
    if when:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
