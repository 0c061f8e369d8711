"""Shows how a build would slot some conversations."""

from collections.abc import Sequence

from redraft.building.examples import make_examples
from redraft.conf.compose import compose_config
from redraft.conversations.schema import Conversation


def preview_pairs(conversations: Sequence[Conversation], count: int) -> list[tuple[str, str]]:
    """The customer's message and the slotted reply of `count` pairs, spread over `conversations`.

    Every sentence is shown, since a sample cannot tell which ones the whole logs share.
    """
    _, examples = make_examples(conversations, compose_config(["scrub.public_logs=true"]).scrub)
    pairs = []
    for example in examples[:: max(1, len(examples) // max(count, 1))][:count]:
        before = example.conversation.messages[: example.position]
        asked = next((message.content for message in reversed(before) if message.role == "user"), "")
        pairs.append((asked, example.template.shown))
    return pairs
