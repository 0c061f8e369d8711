"""Cleans one conversation, before its messages are merged."""

import re
from collections.abc import Callable
from typing import Any

from redraft.conversations.cleaning.automatic import is_automatic, is_marked_note
from redraft.conversations.cleaning.markup import plain_text
from redraft.conversations.cleaning.quotes import without_quotes, without_subject
from redraft.conversations.cleaning.signatures import without_signature
from redraft.conversations.limits import encodable
from redraft.conversations.source import Source, Transcript
from redraft.conversations.vocabulary import LEFT_OUT, real_name

# Most chat messages have none of these, and so have no markup, header or quote to look for.
_STRUCTURE = re.compile(r"[\n<&:：#-]")


def clean(transcript: Transcript, source: Source) -> None:
    """Changes the transcript's messages in place, and reports what it removed."""
    kept: list[dict[str, Any]] = []
    signer, answered = None, False
    for message in transcript.fields["messages"]:
        role, text, name = message["role"], message["content"], message.get("name")
        if role not in ("user", "assistant") or not isinstance(text, str):
            kept.append(message)
            continue
        author = name.strip() if isinstance(name, str) else None
        text = strip_wrapping(text, transcript.subject, source.report.count_cleaned)
        if is_marked_note(text):
            source.skip(LEFT_OUT["note"], transcript.line)
            continue
        if is_automatic(text, author, is_first_answer=role == "assistant" and not answered):
            source.skip(LEFT_OUT["automatic"], transcript.line)
            continue
        if unsigned := without_signature(text, author):
            text = unsigned.text
            source.report.count_cleaned("signature")
            signer = signer or (unsigned.signer if role == "user" else None)
        if not text and role == "user" and not kept:
            text = transcript.subject
        if text:
            message["content"] = text
            kept.append(message)
            answered |= role == "assistant"
        else:
            source.skip("nothing left after cleaning", transcript.line)
    if real_name(signer):
        _name_customer(kept, signer)
    transcript.fields["messages"] = kept


def _name_customer(messages: list[dict[str, Any]], signer: str | None) -> None:
    """The signature may have been the only place with the name that the reply greets, which must become a slot."""
    asking = [message for message in messages if message["role"] == "user"]
    labels = {str(message.get("name") or "") for message in asking}
    if len(labels) == 1 and all(not label or "@" in label or label.isdigit() for label in labels):
        for message in asking:
            message["name"] = signer


def strip_wrapping(text: str, subject: str = "", on_removal: Callable[[str], None] = lambda _: None) -> str:
    """`text` without HTML, mail headers and quoted threads. `on_removal` gets the name of each that was there."""
    if not _STRUCTURE.search(text):
        return text
    steps: dict[str, Callable[[str], str]] = {
        "HTML": lambda text: plain_text(encodable(text)),
        "subject line": lambda text: without_subject(text, subject),
        "quoted thread": without_quotes,
    }
    for name, remove in steps.items():
        if text != (text := remove(text)):
            on_removal(name)
    return text
