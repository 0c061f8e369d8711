"""What a user can say about their files. The command line imports this, so it stays light."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Literal

from redraft.conversations.vocabulary import identity, key, normalize_value

FORMATS = ("json", "table", "chatterbot", "parlai", "babi", "eou", "pairs")

# What a column can hold. Each has an option, such as --reply-to-column.
COLUMNS = {
    "question": "the customer's message, in a table of one pair a row",
    "answer": "the reply, in a table of one pair a row",
    "text": "the message, in a table of one message a row",
    "conversation": "the conversation's or ticket's id",
    "role": "the side that wrote the message",
    "speaker": "the author's name",
    "time": "when the message was written",
    "order": "the message's position in its conversation",
    "id": "the message's own id",
    "reply_to": "the id of the message that this one answers",
    "customer": "the customer's id or e-mail address",
    "subject": "the ticket's subject",
    "tags": "tags, separated by commas",
    "visibility": "whether the message is a private note",
}


def column_option(meaning: str) -> str:
    return f"--{meaning.replace('_', '-')}-column"


@dataclass(frozen=True)
class ReadOptions:
    """Everything is optional: a reader that cannot tell something stops, and names the option that settles it."""

    encoding: str = "utf-8"
    input_format: str | None = None  # one of FORMATS
    sheet: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # a key of COLUMNS -> its header, or "" for none
    agents: tuple[str, ...] = ()  # roles or speakers that answer; wildcards are allowed
    customers: tuple[str, ...] = ()
    first_speaker: Literal["customer", "agent"] | None = None
    private: tuple[str, ...] = ()  # each `VALUE` or `COLUMN=VALUE`
    public: tuple[str, ...] = ()
    date_order: Literal["dmy", "mdy"] | None = None
    since: datetime | None = None
    clean: bool | None = None  # by default, tables are cleaned and other formats are not
    skip_invalid: bool = False
    is_faq: bool = False  # set by `read_faq`: a status is then the entry's own, never a ticket's

    @cached_property
    def visibility_overrides(self) -> dict[tuple[str, str], bool]:
        """(column, value) -> whether it is private. The column is "" where none was given."""
        overrides = {}
        for is_private, arguments in ((False, self.public), (True, self.private)):
            for column, _, value in (argument.rpartition("=") for argument in arguments):
                overrides[key(column), normalize_value(value)] = is_private
        return overrides

    def named_side(self, *labels: str) -> str | None:
        """The role that --agent or --customer gives to any of an author's labels."""
        for role, patterns in (("assistant", self.agents), ("user", self.customers)):
            for pattern in map(str.casefold, patterns):
                for label in labels:
                    spellings = (label.casefold(), identity(label) or "")
                    if any(text == pattern or (text and fnmatchcase(text, pattern)) for text in spellings):
                        return role
        return None

    @property
    def unnamed_side(self) -> str | None:
        """Where only one side was named, everyone else is on the other."""
        if bool(self.agents) == bool(self.customers):
            return None
        return "user" if self.agents else "assistant"
