"""A reply in both its views: slotted, and with the value that stood in each slot."""

from collections.abc import Sequence
from typing import NamedTuple

from redraft.slots.guard import Guard
from redraft.slots.mentions import read_text
from redraft.slots.scene import Scene
from redraft.slots.slotting import Binding, Slotter, make_template
from redraft.slots.template import Template, parse_template
from redraft.text.values import Value


class Reply(NamedTuple):
    template: Template
    values: tuple[Value, ...] = ()  # for each slot that is not a blank

    @property
    def text(self) -> str:
        values = iter(self.values)
        return self.template.join([None if s.origin == "blank" else next(values).text for s in self.template.slots])


def needs_slot(binding: Binding, guard: Guard) -> bool:
    """False for the team's own values, which stay in the text."""
    is_supplied = binding.held is not None and binding.held.origin in ("tool", "speaker")
    return is_supplied or binding.mention not in guard.rules.constants


def scrubbed_reply(text: str, bindings: Sequence[Binding], guard: Guard) -> Reply:
    slotted = [binding for binding in bindings if needs_slot(binding, guard)]
    # What is stored must pass the guard in any conversation, so whatever slotting missed is blanked here.
    template = guard.blank_foreign_values(parse_template(str(make_template(text, slotted))), Scene([]))
    return Reply(template, tuple(mention.value for mention, held in slotted if held))


def read_reply(text: str, scene: Scene, guard: Guard) -> Reply:
    """`text` as a build would have seen it, had it been logged in `scene`."""
    lexicon = guard.rules.lexicon
    return scrubbed_reply(text, Slotter(lexicon).bind(read_text(text, scene, lexicon).mentions, scene), guard)
