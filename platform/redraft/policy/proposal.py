"""What the send policy decides on."""

from collections.abc import Sequence
from dataclasses import dataclass

from redraft.conversations.answer import Suggestion
from redraft.ranking.selection import Ranked
from redraft.retrieval.pairs import Pair
from redraft.slots.filling import Filled
from redraft.slots.scene import Scene


@dataclass(frozen=True)
class Proposal:
    """The first suggestion for a request, with all that can serve as evidence for it."""

    scene: Scene
    suggestion: Suggestion
    filled: Filled | None = None  # None for a reply that the team wrote: a lesson, an FAQ entry or a profile's value
    questions: Sequence[str] = ()  # that the team wrote such a reply for
    hits: Sequence[Pair] = ()  # the logged exchanges that are most like the request
    rivals: Sequence[Ranked] = ()  # the ranked candidates, from the first on


def propose_logged_reply(scene: Scene, ranked: Sequence[Ranked], hits: Sequence[Pair]) -> Proposal:
    """For the first of `ranked`."""
    return Proposal(scene, ranked[0].make_suggestion(), ranked[0].candidate.filled, hits=hits, rivals=ranked)
