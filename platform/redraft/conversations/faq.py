"""An FAQ: questions with the team's own answers, which are given word for word."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from redraft.conversations.identity import digest
from redraft.conversations.options import ReadOptions
from redraft.conversations.reading import read_conversations
from redraft.conversations.report import ReadReport
from redraft.errors import DataError
from redraft.text.tokens import CJK

_FAQ_COLUMNS = ("question", "answer", "tags", "visibility")


class FaqEntry(BaseModel):
    model_config = ConfigDict(frozen=True)

    question: str
    answer: str
    tags: tuple[str, ...] = ()
    # An answer that states a value of its conversation's profile is an example: other profiles have other values.
    profile_key: str | None = None
    profile_value: str | None = None

    @property
    def id(self) -> str:
        return f"faq-{digest(self.question, self.answer)}"

    def answer_for(self, profile: Mapping[str, str]) -> str | None:
        if self.profile_key is None or self.profile_value is None:
            return self.answer
        value = profile.get(self.profile_key, "").strip()
        return _stating(self.profile_value).sub(lambda _: value, self.answer) if value else None


def _stating(value: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W{CJK}]){re.escape(value.strip())}(?![^\W{CJK}])", re.I)


def read_faq(path: str | Path, options: ReadOptions | None = None, report: ReadReport | None = None) -> list[FaqEntry]:
    """Reads a table, or logs in any format, where each reply answers the customer's message before it.

    An FAQ is never cleaned and never too old, and of the column options only `_FAQ_COLUMNS` apply to it.
    """
    options = options or ReadOptions()
    columns = {meaning: name for meaning, name in options.columns.items() if meaning in _FAQ_COLUMNS}
    options = replace(options, columns=columns | {"time": ""}, since=None, clean=False, is_faq=True)
    entries = []
    for conversation in read_conversations([path], options, report):
        messages = conversation.messages
        for position in conversation.reply_positions():
            question = next(
                (earlier.content for earlier in reversed(messages[:position]) if earlier.role == "user"), ""
            )
            if question.strip():
                answer = messages[position].content
                profile = sorted(conversation.profile.items(), key=lambda entry: -len(entry[1]))
                key, value = next(
                    ((k, v) for k, v in profile if v.strip() and _stating(v).search(answer)), (None, None)
                )
                tags = tuple(conversation.tags)
                entries.append(
                    FaqEntry(question=question, answer=answer, tags=tags, profile_key=key, profile_value=value)
                )
    if not entries:
        raise DataError(f"{path}: the FAQ has no question with an answer")
    return list(dict.fromkeys(entries))
