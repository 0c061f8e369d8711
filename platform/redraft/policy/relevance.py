"""Tells a message that the logs know nothing about."""

from redraft.slots.scene import Scene
from redraft.text.sentences import is_question

_MIN_FAMILIARITY = 0.4  # the share of a message's content words that the logs know
_MIN_WEIGHTED_FAMILIARITY = 0.25  # the same by weight: "the best time to plant tomatoes" is mostly "tomatoes"


def is_unfamiliar(scene: Scene) -> bool:
    is_unknown = scene.familiarity < _MIN_FAMILIARITY or scene.weighted_familiarity < _MIN_WEIGHTED_FAMILIARITY
    return is_unknown and not scene.fresh_results()


def is_off_topic(scene: Scene) -> bool:
    """Whether no logged reply is worth suggesting. Once the agent has spoken, an unfamiliar statement may be an
    answer, such as a user name."""
    may_be_an_answer = any(scene.said_by("assistant")) and not is_question(scene.last_message.text)
    return is_unfamiliar(scene) and scene.weighted_familiarity < _MIN_FAMILIARITY and not may_be_an_answer
