"""Estimates from a conversation's size how long the stages will take to read it."""

from redraft.conversations.schema import Conversation

# On one core, prose takes about half of this, and text that is nothing but numbers or names two to four times this.
_SECONDS_PER_BYTE = 4e-6
# The stages read at most this much of one user or assistant message, and of all messages together.
_READ_MESSAGE_CHARS, _READ_TOTAL_CHARS = 12_000, 200_000


def estimate_read_seconds(conversation: Conversation) -> float:
    """Excludes the fixed cost of a reply, which depends on the model. Counts UTF-8 bytes, since a Chinese character
    costs several times what a Latin one does."""
    byte_count = len(conversation.model_copy(update={"messages": []}).to_json())
    char_count = 0
    for message in reversed(conversation.messages):
        text = message.content if message.role == "tool" else message.content[:_READ_MESSAGE_CHARS]
        byte_count += len(text.encode()) + len(message.name or "")
        byte_count += (len(message.content) - len(text)) // 2  # the rest is only cleaned
        char_count += len(message.content)
        if char_count >= _READ_TOTAL_CHARS:
            break
    return byte_count * _SECONDS_PER_BYTE
