"""A model's pairs as the state leaves them: with those that were added, and without those that were forgotten."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain

from redraft.retrieval.origins import Origin, convert_origin
from redraft.retrieval.pairs import Pair
from redraft.slots.guard import Rules
from redraft.slots.sentence_scrub import SentenceCounts
from redraft.slots.template import parse_template
from redraft.state.bans import Bans
from redraft.state.changes import Added, Forgotten
from redraft.storage.migration import migrate_pairs
from redraft.storage.model import ModelDirectory

_OWNER_SUBJECTS = {"conversation", "customer"}


class Shelf:
    def __init__(self, model: ModelDirectory, additions: Iterable[Added], bans: Bans) -> None:
        self._model, self._bans = model, bans
        self._built: Sequence[Pair] = model.pairs if model.has_logs else []
        self._added: dict[int, Pair] = {}
        self._added_origins: dict[int, list[Origin]] = {}
        self._origins = model.origins  # read now, since `erase` may rewrite the file while this process runs
        read_key = cache(model.journal.read_key)
        for added in (migrate_added(model, one) for one in additions):
            self._added |= added.pairs
            key = read_key(added.key) if added.key else None
            for row, origins in added.origins.items():
                self._added_origins[row] = [convert_origin(origin, key, decrypt=True) for origin in origins]
        if bans.hashes.keys() & _OWNER_SUBJECTS and not model.can_read_origins:
            _check_erasures_apply(model)
        self.offered = lru_cache(maxsize=1 << 16)(self._offered) if bans else self.stored

    def stored(self, row: int) -> Pair | None:
        """An index on a server may also have the rows of another state."""
        pair = self._built[row] if row < len(self._built) else self._added.get(row)
        return pair if pair and pair.template else None  # the row of replies that were withheld

    def _offered(self, row: int) -> Pair | None:
        pair = self.stored(row)
        is_forgotten = pair and (
            all(map(self._bans.covers_origin, self.origins(row)))
            or self._bans.covers_text(parse_template(pair.template).shown)
        )
        return None if is_forgotten else pair

    def all_stored(self) -> Iterator[tuple[int, Pair]]:
        return chain(enumerate(self._built), self._added.items())

    def origins(self, row: int) -> Iterable[Origin]:
        if row in self._added_origins:
            return self._added_origins[row]
        if not self._origins:
            return [Origin(self._built[row].id, "", "")]
        return (convert_origin(origin, self._model.origins_key, decrypt=True) for origin in self._origins.of(row))

    def rows_with(self, field: str, value: str) -> list[int]:
        """Those with an origin whose `field` has that digest."""
        added = [row for row, found in self._added_origins.items() if any(getattr(o, field) == value for o in found)]
        if self._origins:
            origins = self._origins.convert(None if field == "reply" else self._model.origins_key, decrypt=True)
            return [*origins.rows_with(field, value), *added]
        return [*(row for row, pair in enumerate(self._built) if field == "reply" and pair.id == value), *added]


def migrate_added(model: ModelDirectory, added: Added) -> Added:
    """Applies the storage rule to the added logs of a format 1 state."""
    if all(pair.state for pair in added.pairs.values()):
        return added
    counts = SentenceCounts(model.config.scrub.min_customers)
    counts.add_stored_replies(pair.template for pair in (model.pairs if model.has_logs else ()))
    pairs = migrate_pairs([*added.pairs.values()], [added.origins[row] for row in added.pairs], counts)
    return added.model_copy(update={"pairs": dict(zip(added.pairs, pairs, strict=True))})


def _check_erasures_apply(model: ModelDirectory) -> None:
    """Without its key, a model's replies can only be matched by id, and a change lists those of one model's logs."""
    for change in model.journal.read(Forgotten).values():
        if change.hashes.keys() & _OWNER_SUBJECTS and change.data_fingerprint != model.files.manifest.data_fingerprint:
            model.check_origins_readable()


def rules_with(rules: Rules, additions: Iterable[Added]) -> Rules:
    """With the words that added logs brought."""
    lexicon = rules.lexicon
    for added in additions:
        lexicon = lexicon.model_copy(
            update={"words": added.words | lexicon.words, "proper": lexicon.proper.union(added.proper)}
        )
    return rules.model_copy(update={"lexicon": lexicon})
