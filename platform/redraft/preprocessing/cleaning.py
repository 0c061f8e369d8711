"""Cleans one message of a conversation, as the table readers clean a helpdesk's export."""

import re

from redraft.conversations.cleaning.cleaner import strip_wrapping
from redraft.conversations.cleaning.signatures import Unsigned, without_signature

_SALUTATION = re.compile(r"(?:hi|hello|hey|dear|good (?:morning|afternoon|evening))(?: \S+){0,4},\s*\n\s*(?=\S)", re.I)


def remove_salutation(text: str) -> str:
    """A letter's "Dear Sir or Madam," says nothing of what its writer asks."""
    return text[salutation.end() :] if (salutation := _SALUTATION.match(text)) else text


def clean_message(text: str, author: str | None) -> Unsigned:
    """`text` without HTML, headers, quoted threads and signature. A message that is nothing else stays as it is."""
    body = strip_wrapping(text) or text
    return without_signature(body, author) or Unsigned(body)
