"""How files were read: what `inspect` shows."""

from collections import Counter
from dataclasses import dataclass, field

from redraft.conversations.vocabulary import LEFT_OUT


@dataclass
class Skipped:
    count: int = 0
    first: list[str] = field(default_factory=list)  # where the first few are, such as "line 7"


@dataclass
class FileReport:
    path: str
    format: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # meaning -> header
    roles: dict[str, str] = field(default_factory=dict)  # the file's word -> what it was taken for
    conversations: int = 0
    messages: int = 0
    replies: int = 0
    has_times: bool = False
    skipped: dict[str, Skipped] = field(default_factory=dict)  # by reason
    cleaned: dict[str, int] = field(default_factory=dict)  # what was removed -> from how many messages
    notes: list[str] = field(default_factory=list)
    error: str | None = None  # why the file yields no replies

    def skip(self, reason: str, where: str) -> None:
        skipped = self.skipped.setdefault(reason, Skipped())
        skipped.count += 1
        if len(skipped.first) < 3:
            skipped.first.append(where)

    def count_cleaned(self, what: str) -> None:
        self.cleaned[what] = self.cleaned.get(what, 0) + 1

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def note_exclusion(self, reason: str, name: str) -> None:
        """`reason` is a key of `LEFT_OUT`, and `name` the column or JSON key that gave it."""
        self.note(f"Left out by {name!r}: {LEFT_OUT[reason]}. To keep a value, pass --public '{name}=VALUE'.")


@dataclass
class ReadReport:
    """Filled in while conversations are read, and complete once the last has been."""

    files: list[FileReport] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)  # files in a folder that are not data

    @property
    def conversations(self) -> int:
        return sum(file.conversations for file in self.files)

    @property
    def messages(self) -> int:
        return sum(file.messages for file in self.files)

    @property
    def replies(self) -> int:
        return sum(file.replies for file in self.files)

    @property
    def skipped(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for file in self.files:
            counts.update({reason: skipped.count for reason, skipped in file.skipped.items()})
        return counts
