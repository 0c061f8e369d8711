"""Turns conversations into scrubbed training examples. Nothing that is stored is made from anything else."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import compress, filterfalse
from typing import NamedTuple

from redraft.conf.schema import ScrubConfig
from redraft.conversations.identity import compute_reply_id, customer_of, running_digests
from redraft.conversations.schema import Conversation
from redraft.conversations.voice import Voice
from redraft.preprocessing.reader import SceneReader
from redraft.progress import track
from redraft.retrieval.situation import Situation, situation_of
from redraft.slots.constants import LoggedValues, learn_constants
from redraft.slots.guard import Guard, Rules, backings, find_actions
from redraft.slots.lexicon import Lexicon, count_words, lexicon_from
from redraft.slots.options import Case, describe_moment, describe_options, describe_slot
from redraft.slots.record_state import compute_record_state
from redraft.slots.relevance import describe_records
from redraft.slots.replies import Reply, needs_slot, scrubbed_reply
from redraft.slots.scene import Scene
from redraft.slots.sentence_scrub import SentenceCounts, SentenceScrubber
from redraft.slots.slotting import Binding, Slotter, make_template
from redraft.slots.template import Slot, Template, join_templates, split_template
from redraft.slots.usage import Usage
from redraft.state.bans import Bans

CHOOSER_REPLIES = 30_000  # about this many are sampled for the chooser, which bounds its cost


@dataclass(frozen=True)
class Example:
    """One logged reply."""

    exchange: str  # a digest of the reply and all that came before it
    conversation: Conversation
    position: int
    customer: str
    situation: Situation
    voice: Voice
    reply: Reply  # empty if the storage rule left nothing; such an example only trains and tests the ranker
    cases: list[Case]
    record_state: str
    is_whole: bool = True  # false if the storage rule removed a sentence

    @property
    def template(self) -> Template:
        return self.reply.template

    @property
    def id(self) -> str:
        return compute_reply_id(self.conversation, self.exchange)

    @property
    def time(self) -> datetime | None:
        return self.conversation.time

    @property
    def logged(self) -> str:
        return self.conversation.messages[self.position].content


class _Unscrubbed(NamedTuple):
    exchange: str
    conversation: Conversation
    position: int
    customer: str
    situation: Situation
    voice: Voice
    record_state: str
    bindings: list[Binding]
    cases: list[Case | None]  # by binding


def make_examples(
    conversations: Sequence[Conversation], config: ScrubConfig, lexicon: Lexicon | None = None
) -> tuple[Guard, list[Example]]:
    """A `lexicon` is that of larger logs, which these are a part of."""
    if lexicon is None:
        lexicon = lexicon_from(count_words(track(conversations, "Learning the vocabulary")), config.min_customers)
    backed, replies = Usage[str](), []
    stride = 1 + sum(map(Conversation.count_replies, conversations)) // CHOOSER_REPLIES
    for number, reply, scene in _slotted(conversations, lexicon):
        template = make_template(reply.conversation.messages[reply.position].content, reply.bindings)
        if results := scene.fresh_results():
            backed.add(reply.customer, backings(find_actions(template), results[-1:]))
        cases = _cases(template, reply.bindings, scene, reply.customer) if number % stride == 0 else []
        replies.append(reply._replace(cases=cases))

    uses = (
        LoggedValues(r.customer, r.conversation.time, r.conversation.messages[r.position].content, r.bindings)
        for r in replies
    )
    constants = learn_constants(uses, max(config.constant_customers, config.min_customers))
    rules = Rules(lexicon=lexicon, constants=constants, backed_actions=set(backed.shared_by(config.min_customers)))
    guard = Guard(rules)
    examples = [_scrubbed(reply, guard) for reply in track(replies, "Scrubbing")]
    return guard, examples if config.public_logs else _scrub_sentences(examples, config.min_customers)


def keep_stored(examples: Iterable[Example]) -> list[Example]:
    """Those whose reply the storage rule has not removed."""
    return [example for example in examples if example.template.terms]


def _scrub_sentences(examples: Sequence[Example], min_customers: int) -> list[Example]:
    counts = SentenceCounts(min_customers)
    for example in examples:
        counts.add_reply(example.template, [example.customer])
    scrubber = SentenceScrubber(counts)
    return [
        _keep_sentences(e, scrubber.mark_shared_sentences(e.template)) for e in track(examples, "Scrubbing sentences")
    ]


def _keep_sentences(example: Example, is_kept: list[bool]) -> Example:
    if all(is_kept):
        return example
    sentences = split_template(example.template)
    flags = [kept for kept, one in zip(is_kept, sentences, strict=True) for slot in one.slots if slot.origin != "blank"]
    reply = Reply(join_templates(compress(sentences, is_kept)), tuple(compress(example.reply.values, flags)))
    return replace(example, reply=reply, is_whole=False)


def examples_under(guard: Guard, conversations: Sequence[Conversation]) -> list[Example]:
    """By rules that are already learned. Their values are scrubbed, and their sentences are not yet."""
    return [_scrubbed(reply, guard) for _, reply, _ in _slotted(conversations, guard.rules.lexicon)]


def without_forgotten(examples: list[Example], bans: Bans) -> list[Example]:
    def is_forgotten(example: Example) -> bool:
        return bans.has("reply", example.id) or any(map(bans.covers_text, (example.logged, example.template.shown)))

    return list(filterfalse(is_forgotten, examples)) if bans else examples


def _slotted(conversations: Sequence[Conversation], lexicon: Lexicon) -> Iterator[tuple[int, _Unscrubbed, Scene]]:
    """Each reply, with its conversation's number and its scene, which then moves on."""
    reader, slotter = SceneReader(lexicon), Slotter(lexicon)
    for number, conversation in enumerate(track(conversations, "Finding slots")):
        customer, digests = customer_of(conversation), running_digests(conversation)
        for position, scene, mentions in reader.walk(conversation):
            bindings = slotter.bind(mentions, scene)
            state = compute_record_state(scene, [binding.held for binding in bindings], lexicon.state_fields)
            moment = situation_of(scene), scene.voice, str(state)
            yield number, _Unscrubbed(digests[position], conversation, position, customer, *moment, bindings, []), scene


def _scrubbed(reply: _Unscrubbed, guard: Guard) -> Example:
    cases = zip(reply.cases, reply.bindings, strict=False)
    return Example(
        exchange=reply.exchange,
        conversation=reply.conversation,
        position=reply.position,
        customer=reply.customer,
        situation=reply.situation,
        voice=reply.voice,
        reply=scrubbed_reply(reply.conversation.messages[reply.position].content, reply.bindings, guard),
        cases=[case for case, binding in cases if case and needs_slot(binding, guard)],
        record_state=reply.record_state,
    )


def _cases(template: Template, bindings: list[Binding], scene: Scene, customer: str) -> list[Case | None]:
    """A blank teaches too: it shows a place where none of the customer's values was the one wanted."""
    cases: list[Case | None] = []
    relevance = describe_records(scene) if bindings else {}
    for slot, cue, (_, held) in zip(template.slots, template.cues, bindings, strict=True):
        slot = slot if held else Slot("customer", slot.field)
        options = scene.options(slot)
        right = [held is not None and option.value.key == held.value.key for option in options]
        if not options or (held and not any(right)):
            cases.append(None)
            continue
        described = describe_slot(slot, cue) + describe_moment(scene)
        cases.append(Case(customer, described, describe_options(options, scene, relevance), [held is None, *right]))
    return cases
