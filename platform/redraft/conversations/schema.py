"""A conversation: the unit of logs, and of a request."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from itertools import groupby
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator, model_validator

from redraft.conversations import limits
from redraft.conversations.json_markers import find_message_exclusion
from redraft.conversations.openai_messages import plain_message
from redraft.errors import DataError

Role = Literal["user", "assistant", "tool", "system"]


def _encodable(value: Any) -> Any:
    return limits.encodable(value) if isinstance(value, str) else value


def _label(value: Any) -> Any:
    """Ids of people and tags are often numbers."""
    return str(value) if type(value) is int else _encodable(value)


Text = Annotated[str, BeforeValidator(_encodable)]
Label = Annotated[str, BeforeValidator(_label)]


class Message(BaseModel):
    model_config = ConfigDict(frozen=True)

    role: Role
    content: Text
    name: Label | None = None
    candidates: tuple[Text, ...] = ()  # the replies that evaluation ranks this one among

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if len(self.content) > limits.MAX_MESSAGE_CHARS:
            raise ValueError(limits.TOO_LONG)
        if self.role == "tool":
            limits.check_tool_result(self.content)
        return self


class Conversation(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: Annotated[str | int | None, BeforeValidator(limits.portable)] = None
    messages: list[Message]
    customer: Label | None = None
    time: datetime | None = None
    # Only the first error is reported, and collecting a million of them would hold the GIL for seconds.
    tags: list[Label] = Field(default=[], fail_fast=True)
    facts: list[Annotated[dict[str, Any], BeforeValidator(limits.portable)]] = Field(default=[], fail_fast=True)
    speaker: Label | None = None
    persona: list[Text] = Field(default=[], fail_fast=True)
    partner_persona: list[Text] = Field(default=[], fail_fast=True)
    profile: dict[Text, Text] = Field(default={}, fail_fast=True)

    @field_validator("messages", mode="before")
    @classmethod
    def _plain_messages(cls, messages: Any) -> Any:
        """Takes OpenAI's shapes too, and leaves out bare tool calls, private notes, drafts and deleted messages."""
        if not isinstance(messages, list | tuple):
            return messages
        if len(messages) > limits.MAX_MESSAGES:
            raise ValueError(limits.TOO_MANY)
        kept = []
        for message in messages:
            if not isinstance(message, dict):
                kept.append(message)
            elif not find_message_exclusion(message, message.get("role")) and (plain := plain_message(message)):
                kept.append(plain)
        return kept

    @field_validator("tags", "facts", "persona", "partner_persona", mode="before")
    @classmethod
    def _null_is_empty(cls, items: Any) -> Any:
        return [] if items is None else items

    @field_validator("time")
    @classmethod
    def _utc_when_unstated(cls, time: datetime | None) -> datetime | None:
        return time.replace(tzinfo=UTC) if time and time.tzinfo is None else time

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if len(self.to_json()) > limits.MAX_CONVERSATION_BYTES:
            raise ValueError(limits.TOO_LARGE)
        return self

    def to_json(self) -> bytes:
        """One line of the native format, without its line break."""
        return self.__pydantic_serializer__.to_json(self, exclude_defaults=True)

    def merged(self) -> "Conversation":
        """The same conversation with each speaker's consecutive messages joined into one."""
        messages: list[Message] = []
        for (role, _), group in groupby(self.messages, lambda message: (message.role, message.name)):
            run = list(group)
            if len(run) > 1 and role in ("user", "assistant"):
                run = [run[0].model_copy(update={"content": "\n".join(message.content for message in run)})]
            messages += run
        return self if len(messages) == len(self.messages) else self.model_copy(update={"messages": messages})

    def reply_positions(self) -> Iterator[int]:
        """Where the answering side responds to a customer or a tool. Call it on a merged conversation."""
        previous: Role | None = None
        for position, message in enumerate(self.messages):
            if message.role == "assistant" and previous in ("user", "tool") and message.content.strip():
                yield position
            if message.role != "system":
                previous = message.role

    def count_replies(self) -> int:
        return sum(1 for _ in self.reply_positions())

    def prompt_before(self, position: int) -> "Conversation":
        """What was known when the message at `position` was about to be written."""
        speaker = self.messages[position].name or self.speaker
        return self.model_copy(update={"messages": self.messages[:position], "speaker": speaker})


def explained(error: ValidationError) -> DataError:
    """It names the field, and never quotes its value."""
    first = error.errors(include_input=False)[0]
    field, problem = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
    return DataError(limits.encodable(f"{field}: {problem}" if field else problem))


def parse_conversation(data: Conversation | Mapping[str, Any] | str | bytes) -> Conversation:
    """Validates a mapping or a JSON text."""
    try:
        if isinstance(data, str | bytes):
            if len(data) > limits.MAX_CONVERSATION_BYTES:
                raise DataError(limits.TOO_LARGE)
            data = limits.load_json(data)
        if not isinstance(data, Conversation | Mapping):
            raise DataError("a conversation is a JSON object with `messages`")
        return Conversation.model_validate(data)
    except ValidationError as error:
        raise explained(error) from None
    except ValueError as error:
        raise DataError(f"invalid JSON: {error}") from None
