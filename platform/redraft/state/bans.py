"""What was forgotten. It is kept as keyed hashes, so it can be recognised and not read."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b

from redraft.conversations.faq import FaqEntry
from redraft.conversations.identity import digest
from redraft.conversations.schema import Conversation
from redraft.retrieval.origins import Origin, conversation_digest, customer_digest
from redraft.state.changes import Forgotten, Subject
from redraft.state.journal import Journal
from redraft.state.values import iterate_value_forms, list_value_forms
from redraft.text.tokens import is_cjk, words

SLOT = "_"
SHOWN_SLOT = re.compile(r"\{\w+\}")

_PHRASE_WORDS = 4  # forgetting "thank you" must not take every reply that has it


def wording_of(text: str) -> list[str]:
    """Equal for texts that differ only in case, punctuation and the names of their slots."""
    return words(SHOWN_SLOT.sub(f" {SLOT} ", text)) or [text.strip()]


def is_phrase(text: str) -> bool:
    """Whether `text` is long enough to be banned wherever it occurs."""
    return sum(0.5 if is_cjk(word) else word != SLOT for word in wording_of(text) if word) >= _PHRASE_WORDS


def hash_with_key(key: bytes, value: str) -> str:
    return blake2b(value.encode(errors="replace"), key=key, digest_size=10).hexdigest()


@dataclass(frozen=True)
class Bans:
    """Tests texts and origins against what was forgotten."""

    hashes: Mapping[Subject, Mapping[bytes, set[str]]] = field(default_factory=dict)  # by key
    lengths: frozenset[int] = frozenset()
    value_lengths: frozenset[int] = frozenset()
    fingerprint: str = ""

    @classmethod
    def read(cls, journal: Journal) -> "Bans":
        changes, keys = journal.read(Forgotten), journal.read_keys()
        hashes: dict[Subject, dict[bytes, set[str]]] = {}
        for change in changes.values():
            for subject, found in change.hashes.items():
                hashes.setdefault(subject, {}).setdefault(keys[change.key], set()).update(found)
        lengths = frozenset(length for change in changes.values() for length in change.lengths)
        value_lengths = frozenset(length for change in changes.values() for length in change.value_lengths)
        return cls(hashes, lengths, value_lengths, digest(*changes))

    def __bool__(self) -> bool:
        return bool(self.hashes)

    def has(self, subject: Subject, value: str) -> bool:
        return any(hash_with_key(key, value) in found for key, found in self.hashes.get(subject, {}).items())

    def covers_text(self, text: str) -> bool:
        if self.covers_value_in(text):
            return True
        if "wording" not in self.hashes and "phrase" not in self.hashes:
            return False
        wording = wording_of(text)
        spans = ((start, start + n) for n in self.lengths for start in range(len(wording) - n + 1))
        return self.has("wording", " ".join(wording)) or any(
            self.has("phrase", " ".join(wording[start:end])) for start, end in spans
        )

    def covers_value_in(self, text: str) -> bool:
        forms = iterate_value_forms(text, self.value_lengths) if self.value_lengths else ()
        return any(self.has("value", form) for form in forms)

    def covers_faq_entry(self, entry: FaqEntry) -> bool:
        return self.covers_text(entry.answer) or self.covers_value_in(entry.question)

    def covers_record_owner(self, owner_term: str) -> bool:
        return self.has("record_owner", owner_term)

    def covers_origin(self, origin: Origin) -> bool:
        return (
            self.has("reply", origin.reply)
            or self.has("conversation", origin.conversation)
            or self.has("customer", origin.customer)
        )

    def covers_conversation(self, conversation: Conversation) -> bool:
        return bool(self) and (
            self.has("conversation", conversation_digest(conversation))
            or self.has("customer", customer_digest(conversation))
        )


class BanList:
    """Gathers what one request forgets, in memory and unhashed."""

    def __init__(self) -> None:
        self._values: defaultdict[Subject, set[str]] = defaultdict(set)
        self._lengths: set[int] = set()

    def add(self, subject: Subject, values: Iterable[str]) -> None:
        for value in values:
            self._values[subject].add(value)

    def add_text(self, text: str, *, anywhere: bool) -> None:
        wording, is_banned_anywhere = wording_of(text), anywhere and is_phrase(text)
        self.add("phrase" if is_banned_anywhere else "wording", [" ".join(wording)])
        self._lengths.update([len(wording)] * is_banned_anywhere)

    def add_value(self, text: str) -> None:
        self.add("value", list_value_forms(text))

    def is_subset_of(self, bans: Bans) -> bool:
        return all(bans.has(subject, value) for subject, values in self._values.items() for value in values)

    def to_change(self, key_name: str, key: bytes) -> Forgotten:
        bans = self.to_bans(key)
        hashes = {subject: sorted(by_key[key]) for subject, by_key in bans.hashes.items()}
        return Forgotten(
            key=key_name, hashes=hashes, lengths=sorted(bans.lengths), value_lengths=sorted(bans.value_lengths)
        )

    def to_bans(self, key: bytes = b"") -> Bans:
        hashes = {
            subject: {key: {hash_with_key(key, value) for value in values}} for subject, values in self._values.items()
        }
        return Bans(hashes, frozenset(self._lengths), frozenset(map(len, self._values.get("value", ()))))
