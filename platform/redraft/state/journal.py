"""A directory with one file for each change. Writing that file commits the change, so writers need no lock, on a shared
disk or on an object store, and a killed writer leaves all of its change or none."""

import re
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar, cast

from pydantic import ValidationError

from redraft.conversations.identity import digest
from redraft.errors import StorageError
from redraft.state.changes import STATE_VERSION, Added, Built, Change, Forgotten, Taught
from redraft.storage.places import Place

C = TypeVar("C", bound=Change)
T = TypeVar("T")

_KEY_SUFFIX = ".key"
_KEY_TEXT = re.compile(rb"[0-9a-f]{64}\s*")
_CHECKSUM_NAME = re.compile(r"[0-9a-f]{16}\.key")  # a key from format 1 has a shorter, random name


class Journal:
    """Reads and writes the changes and the keys of one state."""

    def __init__(self, location: str | Path) -> None:
        self.place = Place.at(location)
        self._read: dict[str, Change] = {}
        self._has_had_files = False

    def get_head(self) -> str:
        """A digest of the file names. Every commit changes it."""
        names = [name for name in self.place.list_children() if name.endswith((".json", _KEY_SUFFIX))]
        if self._has_had_files and not names:  # carrying on would bring back all that was forgotten
            raise StorageError(f"the state at {self.place} has gone")
        self._has_had_files = bool(names)
        return digest(*names)

    def list_team_changes(self) -> set[str]:
        """The file names of what was taught, added and forgotten."""
        suffixes = (_suffix(Taught), _suffix(Added), _suffix(Forgotten))
        return {name for name in self.place.list_children() if name.endswith(suffixes)}

    def read(self, kind: type[C]) -> dict[str, C]:
        """By file name, oldest first."""
        changes = {}
        for name in self.place.list_children():
            if name.endswith(_suffix(kind)):
                with self.place.naming_failures("read"), suppress(FileNotFoundError):  # just removed by another writer
                    changes[name] = cast(C, self._read.get(name)) or self._parse(name, kind)
        self._read = {name: one for name, one in self._read.items() if not isinstance(one, kind)} | changes
        return changes

    def write(self, change: Change, replacing: str | None = None) -> None:
        """Once this returns, every reader's next look sees a new change. A running reader keeps its copy of the file
        named `replacing`, so the replacement must give the same answers."""
        name = replacing or f"{self._next_number():020}-{secrets.token_hex(4)}{_suffix(type(change))}"
        data = change.model_copy(update={"format_version": STATE_VERSION}).model_dump_json().encode()
        (self.place / name).write_bytes(data, durable=True)
        self._read.pop(name, None)

    def remove(self, name: str) -> None:
        (self.place / name).remove()

    def list_key_names(self) -> list[str]:
        return [name for name in self.place.list_children() if name.endswith(_KEY_SUFFIX)]

    def read_key(self, name: str) -> bytes:
        key_file = self.place / name
        if not key_file.is_file():
            raise StorageError(f"cannot read {key_file}: the key file is missing; restore it from a backup")
        with key_file.naming_failures("read"):
            data = key_file.read_bytes()
        key = bytes.fromhex(data.decode()) if _KEY_TEXT.fullmatch(data) else None
        if key is None or (_CHECKSUM_NAME.fullmatch(name) and name != _get_key_name(key)):
            raise StorageError(f"the key file {key_file} is empty or damaged; restore it from a backup")
        return key

    def get_or_create_key(self) -> tuple[str, bytes]:
        """Its name and value. Two first writers may each create one. Both stay in use, since a change names its own."""
        if names := self.list_key_names():
            return names[0], self.read_key(names[0])
        key = secrets.token_bytes(32)
        (self.place / _get_key_name(key)).write_bytes(key.hex().encode(), durable=True)
        return _get_key_name(key), key

    def read_keys(self) -> dict[str, bytes]:
        """By name. Raises `StorageError` if a key is damaged, or if one that hashes were made with is missing."""
        named = {change.key for kind in (Built, Taught, Forgotten) for change in self.read(kind).values()}
        return {name: self.read_key(name) for name in named.union(self.list_key_names()) if name}

    def _next_number(self) -> int:
        """The time, unless a writer with a faster clock has been here."""
        names = self.place.list_children()
        numbers = [int(number) for name in names if name.endswith(".json") and (number := name[:20]).isdecimal()]
        return max(time.time_ns(), max(numbers, default=0) + 1)

    def _parse(self, name: str, kind: type[C]) -> C:
        data = (self.place / name).read_bytes()
        try:
            if (found := Change.model_validate_json(data).format_version) > STATE_VERSION:
                raise StorageError(
                    f"{self.place} has format version {found}; this Redraft reads up to {STATE_VERSION}. Upgrade it."
                )
            return kind.model_validate_json(data)
        except ValidationError:
            raise StorageError(f"{self.place / name} is damaged; restore it from a backup") from None


def _suffix(kind: type[Change]) -> str:
    return f".{kind.__name__.lower()}.json"


def _get_key_name(key: bytes) -> str:
    return digest("key", key.hex()) + _KEY_SUFFIX


class Watched(Generic[T]):
    """Something derived from a journal, and derived again whenever that has changed."""

    def __init__(self, journal: Journal, derive: Callable[[], T]) -> None:
        self._journal, self._derive, self._lock = journal, derive, threading.Lock()
        self.head, self._value = journal.get_head(), derive()

    def current(self, seen: str | None = None) -> T:
        """`seen` is a head that an earlier stage has just read. If it is ours, nothing is read."""
        with self._lock:
            if seen != self.head and (head := self._journal.get_head()) != self.head:
                self._value, self.head = self._derive(), head
            return self._value
