"""Where each pair came from, as digests, so that a conversation or a customer can be forgotten later.

Anyone can compute the digest of a guessed id, so the conversation's and the customer's are stored encrypted, with a key
that is in the state. Unlike a keyed hash, that can be undone with the key, so a ban made under one key also holds for a
model that was written under another.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet
from numpy.typing import NDArray

from redraft.conversations.identity import content_digest, customer_of, digest
from redraft.conversations.schema import Conversation


class Origin(NamedTuple):
    """One logged reply. Equal replies in equal situations share a pair."""

    reply: str
    conversation: str
    customer: str


def conversation_digest(conversation: Conversation | str) -> str:
    """Of its id, or of its content if it has none."""
    if isinstance(conversation, Conversation):
        conversation = content_digest(conversation) if conversation.id is None else str(conversation.id)
    return digest("conversation", conversation.strip())


def customer_digest(customer: Conversation | str) -> str:
    return digest(
        "customer", customer_of(customer) if isinstance(customer, Conversation) else customer.strip().casefold()
    )


@lru_cache(maxsize=1 << 16)
def _permute_digests(key: bytes, left: int, right: int, *, decrypt: bool) -> tuple[int, int]:
    """A four-round Feistel network over two 64-bit digests, with keyed BLAKE2b as its round function."""
    for round_index in (3, 2, 1, 0) if decrypt else (0, 1, 2, 3):
        mask = blake2b(right.to_bytes(8), key=key, digest_size=8, person=b"origins%d" % round_index).digest()
        left, right = right, left ^ int.from_bytes(mask)
    return right, left


def convert_origin(origin: Origin, key: bytes | None, *, decrypt: bool) -> Origin:
    """Encrypts or decrypts it. With no `key`, it is unchanged."""
    if key is None:
        return origin
    digests = _permute_digests(key, int(origin.conversation, 16), int(origin.customer, 16), decrypt=decrypt)
    return Origin(origin.reply, *(f"{part:016x}" for part in digests))


def packed(origins: Iterable[Origin]) -> NDArray[np.uint64]:
    """[origins, 3], in a tenth of the memory."""
    return np.array([[int(part, 16) for part in origin] for origin in origins], np.uint64).reshape(-1, 3)


class Origins:
    def __init__(self, rows: Sequence[int] | NDArray[np.integer], digests: NDArray[np.uint64]) -> None:
        order = np.argsort(rows, kind="stable")
        self.rows, self.digests = np.asarray(rows, np.int32)[order], digests[order]

    @classmethod
    def from_bytes(cls, data: bytes) -> "Origins":
        table = pyarrow.parquet.ParquetFile(pa.BufferReader(data)).read()
        return cls(table["row"].to_numpy(), np.stack([table[name].to_numpy() for name in Origin._fields], axis=1))

    def to_bytes(self) -> bytes:
        table = pa.table([self.rows, *self.digests.T], ["row", *Origin._fields])
        pyarrow.parquet.write_table(table, sink := pa.BufferOutputStream(), compression="zstd")
        return bytes(sink.getvalue())

    def convert(self, key: bytes | None, *, decrypt: bool) -> "Origins":
        """As `convert_origin`, for all of them."""
        if key is None:
            return self
        owners, inverse = np.unique(self.digests[:, 1:], axis=0, return_inverse=True)
        converted = np.array([_permute_digests(key, *owner, decrypt=decrypt) for owner in owners.tolist()], np.uint64)
        return Origins(self.rows, np.column_stack([self.digests[:, 0], converted.reshape(-1, 2)[inverse.ravel()]]))

    def of(self, row: int) -> Iterator[Origin]:
        start, end = self.rows.searchsorted(np.array([row, row + 1], np.int32))
        return (Origin(*(f"{part:016x}" for part in digests.tolist())) for digests in self.digests[start:end])

    def list_reply_ids(self) -> list[str]:
        return [f"{reply:016x}" for reply in self.digests[:, 0].tolist()]

    def rows_with(self, field: str, value: str) -> list[int]:
        return sorted(set(self.rows[self.digests[:, Origin._fields.index(field)] == int(value, 16)].tolist()))
