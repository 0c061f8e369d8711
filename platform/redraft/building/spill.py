"""Encrypted temporary files, for unscrubbed data that does not fit in memory."""

import secrets
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from redraft.errors import StorageError
from redraft.storage.places import Place

_NONCE_BYTES = 12


@dataclass(frozen=True)
class SpillBlock:
    """A handle to one encrypted byte range. It contains the key, so it must never be written to storage."""

    path: Place
    offset: int
    length: int
    key: bytes = field(repr=False)

    def read_bytes(self) -> bytes:
        with self.path.naming_failures("read"), self.path.store.open_input_file(self.path.path) as file:
            data = file.read_at(self.length, self.offset)
        try:
            return zlib.decompress(AESGCM(self.key).decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], None))
        except (InvalidTag, ValueError):
            raise StorageError(f"cannot decrypt {self.path}: the file was modified during the build") from None


@dataclass(frozen=True)
class SpillStore:
    """Writes files under a random AES-256-GCM key. The key exists only in the memory of the build's processes, so the
    files of a killed build cannot be decrypted."""

    directory: Place
    key: bytes = field(default_factory=lambda: AESGCM.generate_key(256), repr=False)

    def write_blocks(self, payloads: Iterable[bytes]) -> list[SpillBlock]:
        """Write `payloads` to one new file, and return a handle that reads each of them separately."""
        path, cipher = self.directory / secrets.token_hex(16), AESGCM(self.key)
        blocks, content = [], bytearray()
        for payload in payloads:
            nonce = secrets.token_bytes(_NONCE_BYTES)
            encrypted = nonce + cipher.encrypt(nonce, zlib.compress(payload, level=1), None)
            blocks.append(SpillBlock(path, len(content), len(encrypted), self.key))
            content += encrypted
        path.write_bytes(bytes(content))
        return blocks
