"""Removes what was forgotten from a model's files, and from the state's added logs."""

from pathlib import Path

from redraft.errors import DataError
from redraft.retrieval.meaning import ReplyVectors
from redraft.retrieval.origins import Origin, Origins, convert_origin, packed
from redraft.retrieval.pairs import Pair, write_pairs
from redraft.state.bans import Bans
from redraft.state.changes import Added
from redraft.state.requests import Forgot
from redraft.state.shelf import Shelf
from redraft.state.teaching import remove_inactive_lessons
from redraft.storage.model import FACTS, FAQ, ORIGINS, PAIRS, REPLY_VECTORS, ModelDirectory, faq_file


def purge(model: ModelDirectory, out: str | Path) -> Forgot:
    """`out` may be where the model is. Returns how many replies were removed."""
    model.check_copy_destination(out)
    journal = model.journal
    bans, additions = Bans.read(journal), journal.read(Added)
    shelf, kept, removed = Shelf(model, additions.values(), bans), dict[int, tuple[Pair, list[Origin]]](), 0
    for row, pair in shelf.all_stored():
        origins = list(shelf.origins(row))
        left = (
            [origin for origin in origins if not bans.covers_origin(origin)]
            if shelf.offered(row) or not pair.template
            else []
        )
        removed += len(origins) - len(left)
        if left:  # it takes the id of another conversation, if its own is gone
            kept[row] = pair if pair.id in (one.reply for one in left) else pair._replace(id=left[-1].reply), left
    faq = [entry for entry in model.faq if not bans.covers_faq_entry(entry)]
    files: dict[str, bytes | None] = {FAQ: faq_file(faq)}
    if (facts := model.facts()) and (kept_facts := facts.drop_rows(bans.covers_record_owner)) is not facts:
        files[FACTS] = kept_facts.to_bytes() if kept_facts else None
    if model.has_logs:
        built = [kept[row] for row in range(len(model.pairs)) if row in kept]
        if not any(pair.template for pair, _ in built):
            raise DataError("every reply of this model is forgotten; build another")
        files[PAIRS] = write_pairs([pair for pair, _ in built])
        if REPLY_VECTORS in model.files:
            vectors = ReplyVectors.from_bytes(model.files[REPLY_VECTORS])
            files[REPLY_VECTORS] = vectors.only_of(pair for pair, _ in built).to_bytes()
        if model.origins:
            rows = [row for row, (_, left) in enumerate(built) for _ in left]
            files[ORIGINS] = Origins(rows, packed(origin for _, left in built for origin in left)).to_bytes()
    key_name, key = journal.get_or_create_key()
    for name, added in additions.items():
        pairs = {row: kept[row][0] for row in added.pairs if row in kept}
        encrypted = {row: [convert_origin(origin, key, decrypt=False) for origin in kept[row][1]] for row in pairs}
        if encrypted != added.origins:
            journal.write(added.model_copy(update={"pairs": pairs, "origins": encrypted, "key": key_name}), name)
    remove_inactive_lessons(journal)
    model.write_with(files, out)
    return Forgot(logged=removed, faq=len(model.faq) - len(faq))
