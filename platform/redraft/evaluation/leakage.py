"""Finds test turns that the model was built from."""

from collections.abc import Sequence

from redraft.retrieval.pairs import Pair
from redraft.retrieval.situation import Situation
from redraft.slots.template import Template


def share_seen(pairs: Sequence[Pair], turns: Sequence[tuple[Situation, Template]]) -> float:
    """Of `turns`, the percentage stored with the same reply and the same words in the last three turns."""
    stored = {(pair.reply_terms, pair.last, pair.earlier) for pair in pairs}
    kept = {term for pair in pairs for term in f"{pair.last} {pair.earlier}".split()}
    keys = (
        (reply.indexed, *(" ".join(sorted(kept.intersection(terms.split()))) for terms in situation[:2]))
        for situation, reply in turns
    )
    return 100 * sum(key in stored for key in keys) / len(turns)
