"""The side that a message's direction implies, from the team's point of view."""

from redraft.conversations.tables import headers
from redraft.conversations.vocabulary import NO, YES, normalize_value

_SIDES = dict.fromkeys(("incoming", "inbound", "in", "received"), "user")
_SIDES |= dict.fromkeys(("outgoing", "outbound", "out", "sent"), "assistant")
# Chatwoot's `message_type` is a word in webhooks and a code in its API. A template is an automatic greeting or survey.
_MESSAGE_TYPES = (
    _SIDES | {"0": "user", "1": "assistant"} | dict.fromkeys(("2", "3", "activity", "template"), "automatic")
)


def get_direction_side(header: str, text: str) -> str | None:
    """`user`, `assistant` or `automatic` for the cell `text` of the column whose `key` is `header`."""
    value = normalize_value(text)
    if header in headers.CUSTOMER_FLAG:
        return "user" if value in YES else "assistant" if value in NO else None
    return (_MESSAGE_TYPES if header == "messagetype" else _SIDES).get(value)
