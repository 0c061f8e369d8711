"""An answer: what Redraft says to a conversation."""

from datetime import date

from pydantic import BaseModel


class Source(BaseModel):
    """The stored reply that a suggestion was taken or edited from, or else the one most like it."""

    id: str
    time: date | None
    text: str


class Suggestion(BaseModel):
    text: str
    confidence: float
    by: str
    needs: list[str]
    source: Source
    facts: list[dict[str, str | list[str]]] = []  # the records that its values came from
    skeleton: str | None = None  # what the skeleton model kept of the source


class Answer(BaseModel):
    id: str | int | None
    reply: str | None
    confidence: float
    abstained: str | None  # the rule of the send policy that stopped the reply
    escalation: str | None = None  # the topic, where that rule is "escalate"
    suggestions: list[Suggestion]
    degraded: list[str] = []  # generators that the service had to answer without
