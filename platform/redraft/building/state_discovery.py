"""Chooses a build's state: the one that its deployment already has, wherever the new model is written."""

import heapq
import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from redraft.conversations.faq import FaqEntry
from redraft.conversations.identity import compute_reply_id, running_digests
from redraft.conversations.schema import Conversation
from redraft.errors import ModelError, StorageError
from redraft.progress import console
from redraft.state.bans import Bans, hash_with_key
from redraft.state.changes import Built
from redraft.state.journal import Journal
from redraft.state.location import (
    STATE_SUFFIX,
    StateLocation,
    follow_links,
    get_default_state_uri,
    resolve_state,
)
from redraft.storage.files import ModelFiles
from redraft.storage.model import ModelDirectory
from redraft.storage.places import Place, get_sibling_uri

_MAX_DEPTH, _MAX_DIRECTORIES = 4, 5000  # of the search below the working directory
_SAMPLE_SIZE = 4096  # of a model's replies, and of its FAQ entries
# Unrelated teams may share a greeting. Inputs are related from this many shared items, or from this share of them.
_MIN_SHARED_COUNT, _MIN_SHARED_FRACTION = 3, 0.1


def choose_state(
    out: str | Path, state: str | Path | None, conversations: Iterable[Conversation], faq: Sequence[FaqEntry]
) -> StateLocation:
    """Writes nothing. `conversations` is consumed only if there are states to choose from."""
    default, reference = get_default_state_uri(out), None
    if state:
        location = StateLocation(follow_links(state), is_explicit=True)
        if not Place.at(location.uri).exists() and Journal(default).list_team_changes():
            raise StorageError(
                f"the state {Place.at(state)} does not exist, and {Place.at(default)} has changes that a new state "
                "would lose; copy it there, or leave --state out"
            )
        return location
    with suppress(ModelError):  # there may be no model to replace
        reference = ModelFiles(out).manifest.state
    if Place.at((location := resolve_state(out, reference, None)).uri).exists():
        return location
    try:
        candidates = [_Candidate(uri, links) for uri, links in _find_states(default).items()]
    except (ModelError, StorageError) as error:
        raise StorageError(f"{error}. A nearby state may belong to these inputs; repair it, or give --state") from None
    related = _filter_related(candidates, conversations, faq) if candidates else []
    changed = [candidate for candidate in related if candidate.has_changes]
    if len(changed) > 1:
        names = " and ".join(str(Place.at(candidate.uri)) for candidate in changed)
        raise StorageError(f"the states {names} all belong to these inputs and have changes; choose one with --state")
    for candidate in candidates:
        if candidate.has_changes and not changed:
            console.print(
                f"Not using {Place.at(candidate.uri)}, which shares nothing with these inputs; --state selects it.",
                markup=False,
            )
    return StateLocation((changed or related)[0].uri) if related else location


def record_build(journal: Journal, reply_ids: Iterable[str], faq: Sequence[FaqEntry]) -> None:
    """Lets a later build recognise this state after its models are deleted. Every build samples the lowest ids, so a
    rebuild from the same logs adds nothing."""
    key_name, key = journal.get_or_create_key()
    sample = [*heapq.nsmallest(_SAMPLE_SIZE, reply_ids), *heapq.nsmallest(_SAMPLE_SIZE, (entry.id for entry in faq))]
    recorded = (built.hashes for built in journal.read(Built).values())
    if hashes := {hash_with_key(key, id) for id in sample}.difference(*recorded):
        journal.write(Built(key=key_name, hashes=sorted(hashes)))


class _Candidate:
    """An existing state, with the ids of what its models were built from."""

    def __init__(self, uri: str, link_uris: Sequence[str]) -> None:
        journal = Journal(uri)
        self.uri, self.has_changes, self.bans = uri, bool(journal.list_team_changes()), Bans.read(journal)
        self.shared_ids: set[str] = set()
        self.has_erasure = False
        keys = journal.read_keys()
        self._hashes: defaultdict[bytes, set[str]] = defaultdict(set)
        for built in journal.read(Built).values():
            self._hashes[keys[built.key]].update(built.hashes)
        self._model_ids = {id for uri in link_uris for id in _read_unrecorded_ids(uri, has_builds=bool(self._hashes))}

    def compare_id(self, id: str) -> None:
        if id in self._model_ids or any(hash_with_key(key, id) in hashes for key, hashes in self._hashes.items()):
            self.shared_ids.add(id)

    def is_related(self, input_count: float = math.inf) -> bool:
        min_count = min(_MIN_SHARED_COUNT, max(1, _MIN_SHARED_FRACTION * input_count))
        return self.has_erasure or len(self.shared_ids) >= min_count


def _filter_related(
    candidates: Sequence[_Candidate], conversations: Iterable[Conversation], faq: Sequence[FaqEntry]
) -> list[_Candidate]:
    for entry in faq:
        for candidate in candidates:
            candidate.compare_id(entry.id)
            candidate.has_erasure |= candidate.bans.has("reply", entry.id)
    conversation_count = 0
    for conversation in conversations:
        if not (undecided := [candidate for candidate in candidates if not candidate.is_related()]):
            break
        # The last reply's id covers the conversation's own id and all of its text.
        digests = running_digests(conversation)
        last_positions = list(conversation.reply_positions())[-1:]
        reply_ids = [compute_reply_id(conversation, digests[position]) for position in last_positions]
        conversation_count += 1
        for candidate in undecided:
            candidate.has_erasure |= candidate.bans.covers_conversation(conversation)
            for reply_id in reply_ids:
                candidate.compare_id(reply_id)
                candidate.has_erasure |= candidate.bans.has("reply", reply_id)
    return [candidate for candidate in candidates if candidate.is_related(conversation_count + len(faq))]


def _read_unrecorded_ids(state_uri: str, *, has_builds: bool) -> list[str]:
    """Of the model beside a state. No build recorded those of a model in format 1 to 3, or of a copied one."""
    try:
        model = ModelDirectory(get_sibling_uri(state_uri, _get_name(state_uri).removesuffix(STATE_SUFFIX)))
    except ModelError:
        return []
    if has_builds and model.files.manifest.state:
        return []
    return [*model.list_reply_ids(), *(entry.id for entry in model.faq)]


def _get_name(uri: str) -> str:
    return (uri.partition("?")[0] if "://" in uri else uri).rpartition("/")[2]


def _find_states(default_uri: str) -> dict[str, list[str]]:
    """Each state beside `default_uri` or below the working directory, with the `*.state` entries that lead to it."""
    link_uris = set(map(str, _walk_state_paths(Path.cwd())))
    with suppress(StorageError):  # the parent may not be listable
        names = Place.at(get_sibling_uri(default_uri, "")).list_children()
        link_uris.update(get_sibling_uri(default_uri, name) for name in names if name.endswith(STATE_SUFFIX))
    states = defaultdict(list)
    for link_uri in sorted(link_uris):
        with suppress(StorageError):  # a broken link, another program's file, or another user's directory
            if Place.at(uri := follow_links(link_uri)).list_children():
                states[uri].append(link_uri)
    return states


def _walk_state_paths(root: Path) -> Iterator[Path]:
    """Breadth first, so that the limit on directories cuts the deepest."""
    queue = [(root, 1)]
    for directory, depth in islice(queue, _MAX_DIRECTORIES):
        with suppress(OSError), os.scandir(directory) as entries:
            for entry in entries:
                if entry.name.endswith(STATE_SUFFIX):
                    yield Path(entry.path)
                elif depth < _MAX_DEPTH and not entry.name.startswith(".") and entry.is_dir(follow_symlinks=False):
                    queue.append((Path(entry.path), depth + 1))
