"""Who wrote each row. Where that cannot be told, reading stops."""

from collections.abc import Iterable
from functools import lru_cache

from redraft.conversations.tables import headers
from redraft.conversations.tables.directions import get_direction_side
from redraft.conversations.tables.rows import Row, RowReader
from redraft.conversations.tables.table import Table
from redraft.conversations.visibility import get_word_verdict, is_type_field
from redraft.conversations.vocabulary import LEFT_OUT, NO, YES, identity, is_machine_name, key, side_of
from redraft.errors import DataError

_identity = lru_cache(maxsize=4096)(identity)
_is_machine_name = lru_cache(maxsize=4096)(is_machine_name)
# Beside one of these, `user` may be the helpdesk's word for an agent.
_EXPLICIT_CUSTOMER_ROLES = {"contact", "customer", "client", "requester", "enduser"}


class Sides:
    """Sets `Row.side` by the first of these that applies.

    1. --agent or --customer names the row's role or author.
    2. The role column has a usual word. Where that is `user` or there is none, a direction column outranks it.
    3. Only one side was named by an option, so everyone else is on the other.
    4. --first-speaker says which side opens a conversation.
    5. The table names each conversation's customer, and everyone else answers.

    Rules 3 and 4 never make a bot or the system a customer.
    """

    def __init__(self, table: Table, reader: RowReader, roles: Iterable[str]) -> None:
        self.table, self.reader, self.options = table, reader, table.source.options
        self.direction = reader.columns.one.get("direction")
        self.by_role = self._read_roles(sorted(roles)) if "role" in reader.columns.one else {}
        self.by_requester = self._requesters_write()
        self.seen: set[str] = set()

    def assign(self, rows: list[Row]) -> None:
        """`rows` are one conversation, in order."""
        has_names = self.options.agents or self.options.customers
        remaining = []  # the rows that --first-speaker counts
        for row in rows:
            named = self.options.named_side(*self.reader.authors(row)) if has_names else None
            stated = self._get_stated_side(row)
            machine_side = None if named or stated else self._get_machine_side(row)
            row.side = stated if stated in LEFT_OUT else named or stated or machine_side or ""
            if row.side in ("", "user", "assistant") and not (machine_side and self.options.first_speaker != "agent"):
                remaining.append(row)
        for position, row in enumerate(remaining):
            row.side = row.side or self._by_author(remaining, position)
        self.seen.update(row.side for row in rows)

    def check_both_spoke(self) -> None:
        if len(sides := self.seen & {"user", "assistant"}) == 1:
            side = "a customer's" if "user" in sides else "an agent's"
            reason = f"every message would be on one side, as {side}"
            self.table.source.report.error = self._describe_unknown_side(reason, self._labels())

    def _get_stated_side(self, row: Row) -> str | None:
        """The side by the role and direction columns."""
        role = self.reader.role(row.cells)
        side = self.by_role.get(role)
        if self.direction is None:
            return side
        by_direction = get_direction_side(key(self.table.header[self.direction]), row.cells[self.direction])
        is_open = side is None or (key(role) == "user" and not self.options.named_side(role))
        if by_direction == "user" and is_open and _is_machine_name(role):
            return "automatic"
        if by_direction == "automatic" or (by_direction and is_open):
            self.table.source.report.roles[row.cells[self.direction]] = LEFT_OUT.get(by_direction, by_direction)
            return by_direction
        if side is None and key(role) == "user" and not (side := get_word_verdict(key(row.cells[self.direction]))):
            raise self.table.source.error(
                f"cannot tell who is answering: the role is {role!r}, and {row.cells[self.direction][:40]!r} in"
                f" {self.table.header[self.direction]!r} is no known direction. Pass --agent or --customer {role}",
                row.line,
            )
        return side

    def _get_machine_side(self, row: Row) -> str | None:
        """The side of a bot or the system, by its name, where it could otherwise be taken for a customer."""
        labels = (self.reader.speaker(row.cells), self.reader.role(row.cells))
        may_be_customer = self.options.unnamed_side == "user" or self.options.first_speaker
        if may_be_customer and any(map(_is_machine_name, labels)):
            is_bot = any("bot" in key(label) for label in labels if _is_machine_name(label))
            is_answering = self.options.first_speaker or "assistant" in map(side_of, labels)
            return "assistant" if is_bot and is_answering else "automatic"
        return None

    def _read_roles(self, values: list[str]) -> dict[str, str]:
        header = key(self.table.header[self.reader.columns.one["role"]])
        keys = set(map(key, values))
        special: dict[str, str] = {}
        if header in headers.CUSTOMER_FLAG or header in headers.AGENT_FLAG:
            yes, no = ("user", "assistant") if header in headers.CUSTOMER_FLAG else ("assistant", "user")
            special = dict.fromkeys(YES, yes) | dict.fromkeys(NO, no)
        elif "customer" in keys and (is_type_field(header) or header == "createdbytype"):
            special = dict.fromkeys(("message", "reply", "user"), "assistant")  # Help Scout's users are its agents
        elif "incoming" in keys and header == "messagetype":
            special = {"template": "automatic"}
        found = {value: get_word_verdict(key(value)) or special.get(key(value)) or side_of(value) for value in values}
        has_agent = any(side == "assistant" and not _is_machine_name(value) for value, side in found.items())
        is_user_ambiguous = keys & _EXPLICIT_CUSTOMER_ROLES and not has_agent and "user" not in special
        if is_user_ambiguous and (self.direction is not None or any(map(_is_machine_name, values))):
            found = {value: None if key(value) == "user" else side for value, side in found.items()}
        sides = {value: side for value in values if (side := self.options.named_side(value) or found[value])}
        unknown = [value for value in values if value and value not in sides]
        # `tier2`, beside `customer` and --agent tier1, is no customer
        if unknown and self.direction is None and self.options.unnamed_side in sides.values():
            raise self._cannot_tell("some roles are not known", unknown)
        self.table.source.report.roles.update(
            {
                value: LEFT_OUT.get(side, side)
                for value, side in sides.items()
                if self.direction is None or key(value) != "user"
            }
        )
        return sides

    def _by_author(self, rows: list[Row], position: int) -> str:
        row, report = rows[position], self.table.source.report
        author = self._author(row)
        if side := side_of(self.reader.speaker(row.cells)):
            return side
        if any(author) and (side := self.options.unnamed_side):
            report.roles["everyone not named"] = side
            return side
        if self.options.first_speaker:
            first, other = ("user", "assistant") if self.options.first_speaker == "customer" else ("assistant", "user")
            report.roles.update({"whoever speaks first": first, "everyone else": other})
            return first if (author == self._author(rows[0]) if any(author) else position % 2 == 0) else other
        if self.by_requester and any(author) and not self.reader.role(row.cells):
            customers = next(filter(any, map(self.reader.customers, rows)), [])
            if customers:
                report.roles.update({"the conversation's customer": "user", "everyone else": "assistant"})
                return "user" if _same_person(author, customers) else "assistant"
        role = self.reader.role(row.cells)
        if self.by_role and not role:
            raise self.table.source.error("the row has no role: fill it in, or pass --agent or --customer", row.line)
        unknown = [label for label in self._labels() if label not in self.by_role]
        raise self._cannot_tell("no column says so" if not role else "some roles are not known", unknown or [role])

    def _author(self, row: Row) -> list[str]:
        return self.reader.authors(row) or [self.reader.role(row.cells)]

    def _requesters_write(self) -> bool:
        """Whether authors and customers are named in the same way, so that they can be compared."""
        columns = self.reader.columns
        authors = zip(*map(self.table.sample, columns.authors), strict=True)
        customers = zip(*map(self.table.sample, columns.customers), strict=True)
        return any(map(_same_person, authors, customers))

    def _labels(self) -> list[str]:
        one = self.reader.columns.one
        column = one.get("role", one.get("speaker"))
        return [] if column is None else list(dict.fromkeys(filter(None, self.table.sample(column))))

    def _cannot_tell(self, reason: str, labels: list[str]) -> DataError:
        return self.table.source.error(self._describe_unknown_side(reason, labels))

    @staticmethod
    def _describe_unknown_side(reason: str, labels: list[str]) -> str:
        found = f" (found {', '.join(repr(label[:40]) for label in labels[:8])})" if labels else ""
        return (
            f"cannot tell who is answering: {reason}{found}. Name the answering side with --agent or the asking side"
            " with --customer, or pass --role-column, --speaker-column or --first-speaker"
        )


def _same_person(labels: Iterable[str], others: Iterable[str]) -> bool:
    return bool(set(map(_identity, labels)) & set(map(_identity, others)) - {None})
