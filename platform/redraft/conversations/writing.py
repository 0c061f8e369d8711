"""Writes the native format."""

import gzip
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from redraft.conversations.schema import Conversation
from redraft.errors import DataError


def write_conversations(conversations: Iterable[Conversation], path: Path) -> None:
    """Writes JSON Lines, compressed if the name ends in `.gz`. The file is replaced only once all are written."""
    if path.exists() and not path.is_file():
        raise DataError(f"{path}: is not a regular file")
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".redraft-") as folder:
            draft = Path(folder, target.name)
            with gzip.GzipFile(draft, "wb", 6, mtime=0) if path.suffix.lower() == ".gz" else draft.open("wb") as file:
                for conversation in conversations:
                    file.write(conversation.to_json() + b"\n")
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise DataError(f"{path}: cannot be written: {error.strerror or error}") from None
