"""The one check that every candidate of every model passes: no foreign value, and no action that did not happen."""

import re
from collections.abc import Iterable
from functools import lru_cache

from pydantic import BaseModel

from redraft.conversations.identity import digest
from redraft.slots.constants import Constants
from redraft.slots.lexicon import Lexicon
from redraft.slots.mentions import read_text
from redraft.slots.records import Result
from redraft.slots.scene import Mention, Scene
from redraft.slots.template import Slot, Template
from redraft.slots.usage import StoredSet
from redraft.text.claims import DONE, actions_named_in, claimed_actions
from redraft.text.promises import find_promised_actions
from redraft.text.sentences import split_sentences
from redraft.text.tokens import words

ACTION = "action"

_PERSONAL = re.compile(r"\b(?:i|we|you|your)\b|[我你您]", re.I)
_FRAGMENT_WORDS = 3
_STAND_IN = "_"  # for a slot, as in `Mention.cue`, so that its neighbours keep the cues they had in the logs


class Rules(BaseModel):
    """What was learned about values and actions. Stored with the model."""

    lexicon: Lexicon
    constants: Constants
    backed_actions: StoredSet  # see `backings`


def backings(actions: Iterable[str], results: Iterable[Result]) -> set[str]:
    """Each action with the shape of each successful result. If many logs pair the two, the one reports the other."""
    return {
        f"{action} {digest(*result.fields, *result.statuses)}"
        for result in results
        if not result.failed
        for action in actions
    }


def claims_of(template: Template) -> frozenset[str]:
    return claimed_actions(_STAND_IN.join(template.literals))


def find_actions(template: Template) -> frozenset[str]:
    """What `template` reports as done, or else what it promises. A promise beside a report is part of that action."""
    return claims_of(template) or find_promised_actions(_STAND_IN.join(template.literals))


def find_personal_actions(answer: str) -> set[str]:
    """For an answer that the team wrote for every customer. "Prices are updated daily" reports no action on anyone's
    case, so only a sentence that speaks of the team or the customer counts, or a fragment such as "Refund issued"."""
    personal = (one for one in split_sentences(answer) if _PERSONAL.search(one) or len(words(one)) <= _FRAGMENT_WORDS)
    return set(find_actions(Template((" ".join(personal),))))


class Guard:
    """Says what a candidate lacks: a value that the conversation does not hold, or a result for its action."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._stated_values = lru_cache(maxsize=1 << 17)(self._find_stated_values)

    def blank_foreign_values(self, template: Template, scene: Scene) -> Template:
        """`template` with a blank for each value in its own text that is neither held here nor the team's own."""
        foreign = [(part, mention) for part, mention in self._stated_values(template) if not scene.holds(mention.value)]
        if not foreign:
            return template
        literals, slots = list(template.literals), list(template.slots)
        for part, mention in reversed(foreign):
            literals[part : part + 1] = literals[part][: mention.start], literals[part][mention.end :]
            slots.insert(part, Slot("blank", mention.value.kind))
        return Template(tuple(literals), tuple(slots))

    def claims_too_much(self, template: Template, scene: Scene) -> bool:
        """Whether `template` reports or promises an action that no tool result supports."""
        return not all(self._is_supported(action, scene) for action in find_actions(template))

    def _is_supported(self, action: str, scene: Scene) -> bool:
        fresh = scene.fresh_results()
        if fresh and fresh[-1].failed:
            return False
        # An earlier result counts only for the action that it names: a new request needs a new result.
        for turn, result in scene.results[-1:] if not fresh else scene.results[-len(fresh) :]:
            if result.failed or result.denies(action):
                continue
            if scene.is_fresh(turn) and backings([action], [result]) <= self.rules.backed_actions:
                return True
            if action in actions_named_in(result.outcome) and (scene.is_fresh(turn) or action != DONE):
                return True
        return False

    def _find_stated_values(self, template: Template) -> list[tuple[int, Mention]]:
        """Each value in the literals that is not the team's own: which literal, and its span there."""
        stand_in = f" {_STAND_IN} "
        _, mentions = read_text(stand_in.join(template.literals), Scene([]), self.rules.lexicon)
        stated, start = [], 0
        for part, literal in enumerate(template.literals):
            end = start + len(literal)
            for mention in mentions:
                inside = start <= mention.start < end or start < mention.end <= end
                if inside and mention.value.kind != "phrase" and mention not in self.rules.constants:
                    stated.append(
                        (part, mention._replace(start=max(mention.start - start, 0), end=mention.end - start))
                    )
            start = end + len(stand_in)
        return stated
