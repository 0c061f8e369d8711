"""Who is answering, and whom."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from redraft.conversations.schema import Conversation

Whose = Literal["none", "own", "partner", "both"]

# These bound the cost of a request.
_MAX_SENTENCES, _MAX_SENTENCE_CHARS, _MAX_ENTRIES = 32, 400, 200


class Voice(NamedTuple):
    speaker: str | None = None
    addressee: str | None = None
    persona: Sequence[str] = ()
    partner_persona: Sequence[str] = ()
    profile: Mapping[str, str] = {}

    def sentences(self, whose: Whose) -> list[str]:
        partner = self.partner_persona if whose in ("partner", "both") else ()
        own = self.persona if whose in ("own", "both") else ()
        return [text[:_MAX_SENTENCE_CHARS] for text in (*partner[:_MAX_SENTENCES], *own[:_MAX_SENTENCES])]


def voice_of(prompt: Conversation) -> Voice:
    addressee = next((message.name for message in reversed(prompt.messages) if message.role == "user"), None)
    profile = dict(islice(((key, value) for key, value in prompt.profile.items() if value.strip()), _MAX_ENTRIES))
    return Voice(prompt.speaker, addressee, prompt.persona, prompt.partner_persona, profile)
