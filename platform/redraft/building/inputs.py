"""All that a build is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b, file_digest
from pathlib import Path
from typing import Any, cast

import redraft
from redraft.building.state_discovery import choose_state
from redraft.conversations.faq import FaqEntry, read_faq
from redraft.conversations.identity import digest
from redraft.conversations.options import ReadOptions
from redraft.conversations.reading import ReadReport, find_files, read_files
from redraft.conversations.source import File
from redraft.errors import DataError
from redraft.knowledge.table import FactsFile, FactTable
from redraft.state.bans import Bans
from redraft.state.journal import Journal
from redraft.state.location import StateLocation


@dataclass(frozen=True)
class Inputs:
    files: list[File]
    size: int  # of those, in bytes
    options: ReadOptions
    faq: list[FaqEntry]
    facts: FactTable | None
    bans: Bans
    key: str  # changes with any of these, with how they are read, and with Redraft's own code
    state: StateLocation | None = None

    @classmethod
    def read(
        cls,
        data: Sequence[str | Path],
        faq: Sequence[str | Path] = (),
        facts: FactsFile | None = None,
        options: ReadOptions | None = None,
        out: str | Path | None = None,
        state: str | Path | None = None,
    ) -> "Inputs":
        """The first stage reads the logs. They are read here only to find the state for a model at `out`."""
        if not data and not faq:
            raise DataError("nothing to build from: name some logs, or an FAQ with --faq")
        if facts and not data:
            raise DataError("--facts needs logs too, whose replies show how a fact is put")
        options, files = options or ReadOptions(), find_files(data)
        entries = [entry for path in faq for entry in read_faq(path, options)]
        location = choose_state(out, state, read_files(files, options, ReadReport()), entries) if out else None
        bans = Bans.read(Journal(location.uri)) if location else Bans()
        entries = [entry for entry in entries if not bans.covers_faq_entry(entry)]
        table = FactTable.read(facts).drop_rows(bans.covers_record_owner) if facts else None
        code = sorted(Path(redraft.__file__).parent.rglob("*.py"))
        logs, others = list(map(_identify, files)), map(_identify, [*code, *find_files([facts.path] if facts else [])])
        key = digest(*logs, *others, options, facts, bans.fingerprint, *entries)
        return cls(files, sum(size for *_, size in logs), options, entries, table or None, bans, key, location)


def _identify(file: File) -> tuple[str, str, int]:
    """Its name, whose suffix chooses the reader, its checksum and its size."""
    try:
        with file.open("rb") as stream:
            return file.name, file_digest(cast(Any, stream), blake2b).hexdigest(), stream.tell()
    except OSError as error:
        raise DataError(f"{file}: cannot be read: {error.strerror or error}") from None
