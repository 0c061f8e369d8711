"""How large a conversation may be. The limits hold for logs and requests alike, and sit well above real use."""

import json
import math
import re
from typing import Any

MAX_MESSAGE_CHARS = 200_000  # a 5,000-word e-mail has about 30,000
MAX_MESSAGES = 2_000
MAX_NESTING = 32  # levels of objects and arrays, in facts and in a tool's result
MAX_CONVERSATION_BYTES = 4 * 2**20  # as JSON in UTF-8
MAX_LINE_CHARS = 4 * MAX_CONVERSATION_BYTES  # a line or a cell of a file, before cleaning removes its inline images

TOO_DEEP = f"nested more than {MAX_NESTING} levels deep"
TOO_LARGE = f"the conversation is larger than {MAX_CONVERSATION_BYTES:,} bytes"
TOO_LONG = f"a message has more than {MAX_MESSAGE_CHARS:,} characters"
TOO_MANY = f"the conversation has more than {MAX_MESSAGES:,} messages"

_SURROGATE = re.compile("[\ud800-\udfff]")


def encodable(text: str) -> str:
    """Replaces lone surrogates (an emoji cut in half), which UTF-8 cannot hold, with U+FFFD."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def load_json(text: str | bytes) -> Any:
    """`json.loads`, whose every failure is a `ValueError`. Unlike the faster parsers, it takes lone surrogates."""
    try:
        return json.loads(text)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None


def portable(value: Any, levels: int = MAX_NESTING) -> Any:
    """A copy that any JSON library can write. Raises `ValueError` if it is nested too deep."""
    if isinstance(value, str):
        return encodable(value)
    if isinstance(value, dict | list | tuple):
        if levels == 0:
            raise ValueError(TOO_DEEP)
        if isinstance(value, dict):
            return {encodable(str(key)): portable(item, levels - 1) for key, item in value.items()}
        return [portable(item, levels - 1) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or (isinstance(value, int) and value.bit_length() < 64):
        return value
    return str(value)


def check_tool_result(content: str) -> None:
    """Raises `ValueError` if the text is JSON that is nested too deep. Any other text passes."""
    if content.count("[") + content.count("{") > MAX_NESTING:
        try:
            result = load_json(content)
        except json.JSONDecodeError:
            return
        portable(result)
