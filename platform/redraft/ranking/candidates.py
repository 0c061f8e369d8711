"""Fills and guards the drafts of all members alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from redraft.models.drafting import RETRIEVAL, Draft
from redraft.retrieval.search import Found
from redraft.slots.chooser import Chooser
from redraft.slots.filling import Filled, fill_templates, fill_with
from redraft.slots.guard import ACTION, Guard
from redraft.slots.polishing import polished
from redraft.slots.scene import Scene
from redraft.slots.template import Template, is_slot_term
from redraft.text.tokens import STOP_WORDS, words

_CONTAINED_SHARE = 0.75

filling_words = lru_cache(maxsize=1 << 12)(words)


@dataclass
class Candidate:
    drafts: list[Draft]  # all that came to this text; the first is credited with it
    filled: Filled
    text: str
    needs: list[str]
    words: list[str]  # without speakers' names, which are no sign of a fitting reply; a blank is its slot's term

    @property
    def draft(self) -> Draft:
        return self.drafts[0]

    @property
    def repeats_a_value(self) -> bool:
        """As in "12 Elm Row is at 12 Elm Row". Short values, such as counts, are equal by chance."""
        stated = [held.value.key for held in self.filled.values if held and len(held.value.text) > 9]
        return len(set(stated)) < len(stated)


def retrieved_drafts(found: Found) -> list[Draft]:
    """What the storage rule left of a reply is left out if a whole reply has nearly all of its words."""
    whole = [set(prototype.template.words) for prototype in found.prototypes if prototype.pair.is_whole]

    def is_redundant(template: Template) -> bool:
        content = set(template.words) - STOP_WORDS
        return any(len(content & other) > _CONTAINED_SHARE * len(content) for other in whole)

    prototypes = (one for one in found.prototypes if one.pair.is_whole or not is_redundant(one.template))
    return [Draft(prototype.template, RETRIEVAL, prototype) for prototype in prototypes]


def make_candidates(found: Found, drafts: Sequence[Draft], chooser: Chooser, guard: Guard) -> list[Candidate]:
    """One candidate for each distinct text, in the order of `drafts`."""
    scene = found.scene
    templates = [_guarded(draft, scene, guard) for draft in drafts]
    open_ones = [template for template, draft in zip(templates, drafts, strict=True) if not draft.values]
    chosen = iter(fill_templates(open_ones, scene, chooser))
    by_text: dict[str, Candidate] = {}
    for draft, template in zip(drafts, templates, strict=True):
        filled = (
            fill_with(_in_the_teams_formats(template, found), draft.values, scene) if draft.values else next(chosen)
        )
        filled = polished(filled)
        text = filled.text
        if text in by_text:
            by_text[text].drafts.append(draft)
        else:
            needs = [*dict.fromkeys(filled.blanks), *[ACTION] * guard.claims_too_much(filled.template, scene)]
            by_text[text] = Candidate([draft], filled, text, needs, _content_words(filled))
    return list(by_text.values())


def _guarded(draft: Draft, scene: Scene, guard: Guard) -> Template:
    """A stored reply with no blank has passed the guard in an empty conversation, and so passes in any."""
    is_stored = draft.template is draft.prototype.template and ":blank|" not in draft.prototype.pair.template
    return draft.template if is_stored else guard.blank_foreign_values(draft.template, scene)


def _in_the_teams_formats(template: Template, found: Found) -> Template:
    """A copied value is written as the best retrieved reply writes that field: `March 1st`, not `2019-03-01`."""
    formats = {slot.term: slot.format for prototype in found.prototypes[::-1] for slot in prototype.template.slots}
    slots = (slot._replace(format=slot.format or formats.get(slot.term, "")) for slot in template.slots)
    return Template(template.literals, tuple(slots))


def _content_words(filled: Filled) -> list[str]:
    found = [word for word in filled.template.words if not is_slot_term(word)]
    for slot, filling in zip(filled.template.slots, filled.fillings, strict=True):
        if filling is None or slot.origin != "speaker":
            found += filling_words(filling) if filling else [slot.term]
    return found
