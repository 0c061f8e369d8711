"""OpenAI's ways of writing a message, reduced to a role and a text."""

import json
from typing import Any

from redraft.conversations.limits import portable

_ROLES = {"developer": "system", "function": "tool"}
_TEXT_PARTS = ("text", "input_text", "output_text")


def plain_message(message: dict[str, Any]) -> dict[str, Any] | None:
    """The message with a native role and text content, or None if all it does is call a tool."""
    role, content = message.get("role"), message.get("content")
    if isinstance(role, str):
        role = _ROLES.get(role, role)
    if role == "tool" and isinstance(content, dict | list) and not _is_text_parts(content):
        content = json.dumps(portable(content), ensure_ascii=False)
    elif isinstance(content, list) and all(isinstance(part, str | dict) for part in content):
        content = "\n".join(text for part in content if (text := _text_of(part)))
    elif content is None and isinstance(message.get("refusal"), str):
        content = message["refusal"]
    if not content and (message.get("tool_calls") or message.get("function_call")):
        return None
    plain = {"role": role, "content": content, "name": message.get("name")}
    candidates = message.get("candidates")
    is_texts = isinstance(candidates, list | tuple) and all(isinstance(text, str) for text in candidates)
    return plain | {"candidates": candidates} if is_texts else plain


def _is_text_parts(content: dict[str, Any] | list[Any]) -> bool:
    return bool(content) and all(isinstance(part, dict) and part.get("type") in _TEXT_PARTS for part in content)


def _text_of(part: str | dict[str, Any]) -> str:
    """Images, audio and files have no text."""
    text = part if isinstance(part, str) else part.get("text") if part.get("type", "text") in _TEXT_PARTS else None
    return text if isinstance(text, str) else ""
