"""Reads prompts as they arrive, so that a program on the other end of a pipe can wait for each answer."""

import gzip
from collections.abc import Iterator
from io import BufferedIOBase

from redraft.conversations import limits
from redraft.conversations.schema import Conversation, parse_conversation
from redraft.errors import DataError

_CHUNK = 1 << 20


def read_prompts(stream: BufferedIOBase, name: str) -> Iterator[list[Conversation]]:
    """Batches of the JSON Lines that are ready. At a bad line, those before it are yielded and then it is reported."""
    number, rest = 0, b""
    stream = gzip.GzipFile(fileobj=stream) if name.endswith(".gz") else stream
    while True:
        try:
            chunk = stream.read1(_CHUNK)
        except (OSError, EOFError) as error:
            raise DataError(f"{name}: {error}") from None
        *lines, rest = (rest + (chunk or b"\n")).split(b"\n")
        if len(rest) > limits.MAX_CONVERSATION_BYTES:
            lines.append(rest)  # to be refused without waiting for its end
        batch: list[Conversation] = []
        for line in lines:
            number += 1
            try:
                batch += [parse_conversation(line)] if line.strip() else []
            except DataError as error:
                yield batch
                raise DataError(f"{name}, line {number}: {error}") from None
        yield batch
        if not chunk:
            return
