"""Which column holds what: by an option, by a usual name, and by a look at its first cells."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from redraft.conversations import visibility
from redraft.conversations.options import column_option
from redraft.conversations.tables import headers
from redraft.conversations.tables.directions import get_direction_side
from redraft.conversations.tables.table import Table
from redraft.conversations.times import is_clock
from redraft.conversations.visibility import Marker, find_marker, get_word_verdict, is_type_field
from redraft.conversations.vocabulary import NO, YES, key, side_of, split_words
from redraft.errors import DataError


@dataclass
class Columns:
    """Positions in a row."""

    one: dict[str, int] = field(default_factory=dict)  # by meaning, such as "text"
    authors: list[int] = field(default_factory=list)  # all that identify a row's author, the most exact first
    customers: list[int] = field(default_factory=list)  # the same for its conversation's customer
    markers: dict[int, Marker] = field(default_factory=dict)  # the columns whose values may exclude a row
    bots: list[int] = field(default_factory=list)  # these may say that a machine wrote a row
    is_faq: bool = False  # read as an FAQ, or pairs with no sign of a ticket
    is_article: bool = False  # in the layout of Freshdesk's solution articles

    @property
    def has_pairs(self) -> bool:
        return "answer" in self.one


def choose_columns(table: Table) -> Columns:
    """Raises `DataError`, naming the option, if the table has no recognisable layout."""
    chooser = _Chooser(table)
    chooser.choose_text()
    chooser.choose_structure()
    chooser.choose_people()
    chooser.choose_marks()
    columns = chooser.columns
    several = {"author": columns.authors, "customer": columns.customers}
    for column, marker in columns.markers.items():
        several.setdefault({"type": "kind", "status": "status"}.get(marker.type, "visibility"), []).append(column)
    several |= {meaning: [column] for meaning, column in columns.one.items()}
    table.source.report.columns = {
        meaning: ", ".join(table.header[column] for column in chosen) for meaning, chosen in several.items() if chosen
    }
    return columns


class _Chooser:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.keys = [key(name) for name in table.header]
        self.columns = Columns()
        self.options = table.source.options
        self.given = dict(self.options.columns)
        if self.options.is_faq and key(self.given.get("visibility", "")) not in set(self.keys) - {""}:
            self.given.pop("visibility", None)  # the option is for the logs of the same build
        self.columns.one.update({meaning: self._locate(meaning) for meaning, name in self.given.items() if name})

    def choose_text(self) -> None:
        one = self.columns.one
        has_roles = "role" in one or self._free((*headers.ROLE, *headers.CUSTOMER_FLAG, *headers.AGENT_FLAG))
        self.columns.is_article = headers.ARTICLE.issubset(self.keys) and headers.TICKET.isdisjoint(self.keys)
        if self.columns.is_article and "text" not in one and not self._free((*headers.TEXT, *headers.ANSWER)):
            self._take("question", ("title",))
            self._take("answer", ("descriptiontext",))
        wants_pairs = "question" in one or "answer" in one
        if not wants_pairs and (
            "text" in one or (self._free(headers.TEXT) and (has_roles or self._speakers_alternate()))
        ):
            self._take("text", headers.TEXT)
        elif (wants_pairs or self._free(headers.ANSWER)) and self._take_pair(headers.TEXT):
            if self.keys[one["question"]] == "instruction":
                self._take("input", ("input", "context"))
        elif wants_pairs or not (self._take("text", headers.TEXT) or self._take_pair(())):
            raise self._error(
                "cannot tell which columns hold the messages",
                "--question-column and --answer-column (one pair a row), or --text-column (one message a row)",
            )

    def choose_structure(self) -> None:
        one = self.columns.one
        self._take("conversation", headers.CONVERSATION)
        if not self.columns.has_pairs:
            self._take("reply_to", headers.REPLY_TO)
            self._take("opening", headers.OPENING)
        self._take("id", headers.ID)
        self._take("order", headers.ORDER)
        if self._take("time", headers.TIME) and any(map(is_clock, self.table.sample(one["time"]))):
            self._take("date", ("date", "day", *headers.TIME))
        self._take("subject", headers.SUBJECT)
        self._take("tags", headers.TAGS)
        if self.columns.has_pairs or "conversation" in one or {"id", "reply_to"} <= one.keys():
            return
        ids = self.table.sample(one["id"]) if "id" in one else []
        if len(set(ids)) == len(ids):
            raise self._error(
                "cannot tell which conversation a row belongs to",
                "--conversation-column, or --id-column and --reply-to-column",
            )
        one["conversation"] = one.pop("id")

    def choose_people(self) -> None:
        columns, one = self.columns, self.columns.one
        if not columns.has_pairs and not self._take("role", (*headers.ROLE, *headers.CUSTOMER_FLAG)):
            self._take_role_by_values()
        if "role" in one and "role" not in self.given:
            self._take_direction()
        if "customer" in self.given:
            columns.customers = [one.pop("customer")] if "customer" in one else []
        else:
            columns.customers = self._free(headers.CUSTOMER)
        self._take("customer_name", headers.CUSTOMER_NAME)
        self._take("agent_name", headers.AGENT_NAME)
        columns.authors = [column for column in self._free(headers.AUTHOR_ID) if column not in columns.customers]
        if "role" in one and self.keys[one["role"]] == "sender" and "createdbyid" in self.keys:
            # In Zammad, `sender_id` is the code of the role, and `created_by_id` identifies the author.
            columns.authors = [column for column in columns.authors if self.keys[column] != "senderid"]
        if self._take("speaker", headers.SPEAKER):
            columns.authors.append(one["speaker"])
        elif columns.authors and "speaker" not in self.given:
            one["speaker"] = columns.authors[0]

    def choose_marks(self) -> None:
        columns, one = self.columns, self.columns.one
        has_tickets = "conversation" in one or columns.customers or not headers.TICKET.isdisjoint(self.keys)
        columns.is_faq = columns.has_pairs and (self.options.is_faq or not has_tickets)
        self._take("automatic", headers.AUTOMATIC_FLAG)
        columns.bots = self._free(headers.BOT_FLAG)
        named_column = one.pop("visibility", None)
        used = {column for meaning, column in one.items() if meaning not in ("time", "direction", "tags")}
        for column, name in enumerate(self.table.header):
            marker = find_marker(name, columns.is_faq)
            if column == named_column:
                is_usable = marker and marker.type != "type" and marker.subject in (None, "message")
                overrides = self.options.visibility_overrides
                is_redefined = any(("", value) in overrides for value in self._values(column) & (YES | NO))
                marker = marker if is_usable and not is_redefined else None
                columns.markers[column] = (marker or Marker(key(name), "label"))._replace(subject="message")
            elif column not in used and (marker := self._check_marker(column, marker)):
                columns.markers[column] = marker

    def _check_marker(self, column: int, marker: Marker | None) -> Marker | None:
        """The column's marker, given that of its name, its values and the options."""
        name = self.keys[column]
        if marker and marker.type.endswith("flag") and any(map(visibility.is_prose, self.table.sample(column))):
            marker = None
        if marker and marker.reason == "note" and marker.type != "type" and "visibility" in self.given:
            marker = None
        if marker and marker.subject != "unknown":
            return marker
        values = self._values(column)
        verdicts = set(map(get_word_verdict, values)) if len(values) <= 6 else set()
        is_about_row = visibility.OTHER_SUBJECTS.isdisjoint(split_words(self.table.header[column]))
        if "draft" in verdicts and is_about_row and values & (visibility.PUBLISHED_WORDS | {"approved", "active"}):
            return Marker(name, "status", "draft", "message")
        has_privacy_words = values & {"public", "internalnote", "privatenote"} or (
            values & visibility.PUBLIC_WORDS and any(verdicts)
        )
        if verdicts and has_privacy_words and "visibility" not in self.given:
            return Marker(name, "type")
        is_named = name and any(name == named for named, _ in self.options.visibility_overrides)
        return marker or (Marker(name, "type") if is_named else None)

    def _take_direction(self) -> None:
        """A column of incoming and outgoing, unless it contradicts the roles: a client's log has them reversed."""
        roles = [key(role) for role in self.table.sample(self.columns.one["role"])]
        for column, name in enumerate(self.keys):
            if column == self.columns.one["role"] or not (is_type_field(name) or name in headers.DIRECTION):
                continue
            sides = [get_direction_side(name, cell) for cell in self.table.sample(column)]
            agreements = [
                side == side_of(role)
                for role, side in zip(roles, sides, strict=True)
                if role != "user" and {side, side_of(role)} <= {"user", "assistant"}
            ]
            has_words = any(value.isalpha() for value in self._values(column))
            is_confirmed = sum(agreements) > 0.8 * len(agreements) if agreements else has_words
            if is_confirmed and "user" in sides and (has_words or "contact" in roles):
                self.columns.one["direction"] = column
                return

    def _take_pair(self, other_questions: Sequence[str]) -> bool:
        one = self.columns.one
        questions = self._free((*headers.QUESTION, *other_questions, *headers.BARE_QUESTION, *headers.SUBJECT))
        answers = self._free((*headers.ANSWER, *headers.BARE_ANSWER))
        if not (questions or "question" in one) or not (answers or "answer" in one):
            return False
        chosen = {meaning: found[0] for meaning, found in (("question", questions), ("answer", answers)) if found}
        chosen = {meaning: self._only(column) for meaning, column in chosen.items() if meaning not in one}
        if any(map(self._is_doubtful, chosen.values())):
            return False
        one.update(chosen)
        return True

    def _is_doubtful(self, column: int) -> bool:
        """`customer` may hold what they said or who they are. It is not taken if an unknown column has more text."""
        if self.keys[column] not in (*headers.BARE_QUESTION, *headers.BARE_ANSWER, *headers.SUBJECT):
            return False
        unknown = [other for other, name in enumerate(self.keys) if name not in headers.KNOWN]
        lengths = {other: sum(map(len, self.table.sample(other))) for other in (column, *unknown)}
        return any(lengths[other] > lengths[column] for other in unknown if other not in self.columns.one.values())

    def _speakers_alternate(self) -> bool:
        """Whether a conversation has rows by several speakers, so that a `resolution` column is not its reply."""
        found = [self._free(names)[:1] for names in (headers.CONVERSATION, (*headers.SPEAKER, *headers.AUTHOR_ID))]
        if not all(found):
            return False
        conversations, speakers = (self.table.sample(column) for [column] in found)
        return len(set(zip(conversations, speakers, strict=True))) > len(set(conversations))

    def _take_role_by_values(self) -> None:
        """A `type` or a `sender` column gives the role if it holds role words."""
        if "role" in self.given:
            return
        kinds = [column for column, name in enumerate(self.keys) if is_type_field(name)]
        for column in (*self._free(headers.SPEAKER), *kinds):
            values = self._values(column) - {""}
            sides = set(map(side_of, values))
            if "user" in sides and (None not in sides or (column in kinds and len(values) > 1)):
                self.columns.one["role"] = column
                return
        for column in self._free(headers.AGENT_FLAG):
            if self._values(column) <= YES | NO | {""}:
                self.columns.one["role"] = column
                return

    def _take(self, meaning: str, names: Sequence[str]) -> bool:
        if meaning not in self.given and (found := self._free(names)):
            self.columns.one[meaning] = self._only(found[0])
        return meaning in self.columns.one

    def _free(self, names: Sequence[str]) -> list[int]:
        """The columns with these names that have no meaning yet, the empty ones last."""
        taken = self.columns.one.values()
        found = dict.fromkeys(self.keys.index(name) for name in names if name in self.keys)
        return sorted((c for c in found if c not in taken), key=lambda column: not any(self.table.sample(column)))

    def _only(self, column: int) -> int:
        twins = [other for other, name in enumerate(self.keys) if name == self.keys[column]]
        if any(self.table.sample(twin) != self.table.sample(column) for twin in twins):
            raise self.table.source.error(f"two columns are called {self.table.header[column]!r}: rename one of them")
        return column

    def _values(self, column: int) -> set[str]:
        return {key(cell[:40]) for cell in set(self.table.sample(column))}

    def _locate(self, meaning: str) -> int:
        name = self.given[meaning]
        if name in self.table.header:
            return self.table.header.index(name)
        if key(name) and key(name) in self.keys:
            return self.keys.index(key(name))
        raise self._error(f"there is no column {name!r}", f"one of them to {column_option(meaning)}")

    def _error(self, problem: str, options: str) -> DataError:
        names = ", ".join(repr(name[:40]) for name in self.table.header[:40])
        return self.table.source.error(f"{problem}. The columns are {names}. Pass {options}")
