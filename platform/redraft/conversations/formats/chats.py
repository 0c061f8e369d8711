"""Records that hold a list of messages: the native format, OpenAI's and ShareGPT's."""

from collections.abc import Callable, Iterator
from typing import Any

from redraft.conversations.json_markers import Exclusion, find_conversation_exclusion, find_message_exclusion
from redraft.conversations.limits import MAX_MESSAGES, TOO_MANY
from redraft.conversations.openai_messages import plain_message
from redraft.conversations.source import Source, Transcript, alternating
from redraft.conversations.times import UNDATED, parse_time
from redraft.conversations.vocabulary import LEFT_OUT, is_machine_name, side_of

_NATIVE_ROLES = ("user", "assistant", "tool", "system")


def is_chat_message(message: Any) -> bool:
    if not isinstance(message, dict):
        return True
    if "from" in message and "value" in message:
        return True
    has_other_text = "content" not in message and any(name in message for name in ("text", "body", "message"))
    return ("role" in message or "from" in message or message.keys() <= {"content", "name"}) and not has_other_text


class ChatReader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.container = source.report.format
        self.sides: dict[str, str] = {}

    def read(self, line: int, record: Any, field: str | None) -> Iterator[Transcript]:
        """`field` is where the record has its messages."""
        if isinstance(record, list):
            record, field = {"messages": record}, "messages"
        if not isinstance(record, dict) or field is None:
            self.source.reject("a conversation is a JSON object with a list of `messages`", line)
            return
        style = "ShareGPT" if field == "conversations" else "native or OpenAI messages"
        self.source.report.format = f"{self.container}, {style}"
        if reason := self._get_exclusion_reason(line, lambda: find_conversation_exclusion(record, self.source.options)):
            self.source.skip(LEFT_OUT[reason], line)
            return
        try:
            fields = record | {"messages": self._messages(line, record[field]), "time": self._time(record.get("time"))}
        except ValueError as error:
            self.source.reject(str(error), line)
            return
        if isinstance(record.get("system"), str) and record["system"]:
            fields["messages"].insert(0, {"role": "system", "content": record["system"]})
        yield Transcript(line, fields)

    def _messages(self, line: int, items: list[Any]) -> list[dict[str, Any]]:
        if len(items) > MAX_MESSAGES:
            raise ValueError(TOO_MANY)
        if all(isinstance(item, str) for item in items):
            return alternating(items)
        messages = []
        for position, item in enumerate(items):
            if not isinstance(item, dict):
                raise ValueError(f"messages.{position}: expected an object with `role` and `content`")
            word: Any = item.get("role", item.get("from"))
            side = self._classify_message(line, position, word, item)
            if side in LEFT_OUT:
                self.source.skip(LEFT_OUT[side], line)
                continue
            if side != word:
                is_person = side in ("user", "assistant") and "from" in item and not side_of(word)
                item = {"name": word if is_person else None} | item | {"role": side}
            if "content" not in item:
                item = item | {"content": item.get("value")}
            if message := plain_message(item):
                messages.append(message)
            else:
                self.source.skip(LEFT_OUT["call"], line)
        return messages

    def _classify_message(self, line: int, position: int, word: Any, message: dict[str, Any]) -> str:
        """A native role or a key of `LEFT_OUT`. An excluded message needs no known role."""
        options = self.source.options
        if len(message) > 2:
            side = (self.sides.get(word) or self._infer_side(word)) if isinstance(word, str) else None
            if reason := self._get_exclusion_reason(line, lambda: find_message_exclusion(message, side, options)):
                return reason
        return self._side(position, word)

    def _get_exclusion_reason(self, line: int, find_exclusion: Callable[[], Exclusion | None]) -> str | None:
        try:
            exclusion = find_exclusion()
        except ValueError as error:  # stops reading even with --skip-invalid
            raise self.source.error(str(error), line) from None
        if exclusion:
            self.source.report.note_exclusion(*exclusion)
        return exclusion.reason if exclusion else None

    def _infer_side(self, word: str) -> str | None:
        options = self.source.options
        if side := options.named_side(word) or side_of(word):
            return side
        return "automatic" if options.unnamed_side == "user" and is_machine_name(word) else options.unnamed_side

    def _side(self, position: int, word: Any) -> str:
        if not isinstance(word, str):
            raise ValueError(f"messages.{position}.role: expected one of {', '.join(_NATIVE_ROLES)}")
        if word not in self.sides:
            side = self._infer_side(word)
            if side is None:
                raise ValueError(
                    f"messages.{position}.role: {word[:40]!r} is not a known role; name it with --agent or --customer"
                )
            self.sides[word] = side
            if len(self.sides) <= 20:
                self.source.report.roles[word] = LEFT_OUT.get(side, side)
        return self.sides[word]

    def _time(self, value: Any) -> Any:
        if self.source.options.columns.get("time") == "":
            return None
        if not isinstance(value, str):
            return value
        try:
            time = parse_time(value.strip(), self.source.options.date_order)
        except ValueError as error:
            raise ValueError(f"time: {error}") from None
        return time if time and time.year != UNDATED.year else None
