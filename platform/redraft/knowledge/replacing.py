"""Gives a model another knowledge base, with no training."""

from pathlib import Path

from redraft.errors import DataError
from redraft.knowledge.table import FactsFile, FactTable
from redraft.state.bans import Bans
from redraft.storage.model import FACTS, ModelDirectory


def replace_facts(model: str | Path, facts: FactsFile, out: str | Path, state: str | Path | None = None) -> int:
    """Writes the model anew at `out`, which may be where it is. Returns the number of records, which
    leaves out those of forgotten customers."""
    directory = ModelDirectory(model, state=state)
    if not directory.has_logs:
        raise DataError(f"{model} was built without logs, so it has no reply to put a fact in")
    directory.check_copy_destination(out)
    table = FactTable.read(facts).drop_rows(Bans.read(directory.journal).covers_record_owner)
    directory.write_with({FACTS: table.to_bytes() if table else None}, out)
    return len(table)
