"""The first stage: what was taught, and what the FAQ and the logs have, for each conversation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from redraft.conf.schema import AnswerConfig
from redraft.conversations.faq import FaqEntry
from redraft.conversations.schema import Conversation, Message
from redraft.knowledge.base import KnowledgeBase
from redraft.persona.recall import Recall
from redraft.pipeline.curated import Curated, Lessons, from_faq
from redraft.preprocessing.reader import SceneReader
from redraft.retrieval.backends import open_index
from redraft.retrieval.faq import FaqMatcher
from redraft.retrieval.index import Index
from redraft.retrieval.meaning import Nearest
from redraft.retrieval.pairs import UNSEEN_TAG, Pair, documents_of, tag_terms
from redraft.retrieval.search import Found, Search
from redraft.slots.guard import Guard
from redraft.slots.lexicon import Lexicon
from redraft.slots.scene import Scene
from redraft.slots.template import parse_template
from redraft.state.bans import Bans
from redraft.state.changes import Added
from redraft.state.journal import Watched
from redraft.state.shelf import Shelf, migrate_added, rules_with
from redraft.state.teaching import taught_replies
from redraft.storage.model import ModelDirectory
from redraft.text.tokens import words

_PLAINLY = 0.15  # a gap in confidence


@dataclass(frozen=True)
class Retrieved:
    id: str | int | None
    scene: Scene | None  # None if the conversation awaits no reply
    curated: list[Curated]
    found: Found | None
    state_head: str


class _Sources(NamedTuple):
    """As the state leaves them."""

    search: Search | None
    lessons: Lessons | None
    bans: Bans
    tags: set[str]  # the `tag_terms` of all replies
    reader: SceneReader  # for a model without logs


class Retriever:
    def __init__(self, model: ModelDirectory) -> None:
        config, self._model = model.config, model
        self._has_profile_model = any(config.generator[name].model == "profile" for name in model.generators)
        self._faq, self._defaults = FaqMatcher(model.faq, model.encoder) if model.faq else None, config.answer
        self._as_built = self._knowledge = None
        if model.has_logs:
            index = open_index(config.index, model.index_name, documents_of(model.pairs))
            recall = Recall(model.memory, model.pairs) if model.memory else None
            meaning = model.meaning
            nearest = Nearest(meaning, model.pairs, config.encoder.hits) if meaning and config.encoder else None
            self._as_built = Search(
                model.rules.lexicon, model.matcher, model.pairs, index, config.retrieve, recall, nearest
            )
        if facts := model.facts():
            self._knowledge = KnowledgeBase(facts, config.index, model.facts_index_name, config.retrieve.facts)
        self._built_tags = _collect_tags(model.pairs if model.has_logs else ())
        self._indexed: dict[str, Added] = {}
        self._journal = model.journal
        self._sources = Watched(self._journal, self._read_state)

    @property
    def search(self) -> Search | None:
        return self._sources.current().search

    @property
    def indexes(self) -> list[Index]:
        return [searcher.index for searcher in (self._as_built, self._knowledge) if searcher]

    def __call__(self, conversations: Sequence[Conversation]) -> list[Retrieved]:
        sources, awaiting = self._sources.current(), [_awaits_reply(conversation) for conversation in conversations]
        prompts = self.completed([one for one, awaits in zip(conversations, awaiting, strict=True) if awaits])
        prompts = [_replace_unseen_tags(prompt, sources.tags) for prompt in prompts]
        founds = sources.search(prompts) if sources.search else [None] * len(prompts)
        results = map(partial(self._combine_sources, sources), prompts, founds)
        return [
            next(results) if awaits else Retrieved(conversation.id, None, [], None, self._sources.head)
            for conversation, awaits in zip(conversations, awaiting, strict=True)
        ]

    def _combine_sources(self, sources: _Sources, prompt: Conversation, found: Found | None) -> Retrieved:
        scene = found.scene if found else sources.reader.read(prompt.merged())
        return Retrieved(prompt.id, scene, self._curated(prompt, scene, sources), found, self._sources.head)

    def completed(self, prompts: Sequence[Conversation]) -> list[Conversation]:
        """With the model's default voice and its standing facts."""
        voiced = [_with_defaults(prompt, self._defaults) for prompt in prompts]
        return self._knowledge.informed(voiced) if self._knowledge else voiced

    def check(self) -> None:
        """Raises unless the state and the indexes answer."""
        self._sources.current()
        for index in self.indexes:
            index.check()

    def _read_state(self) -> _Sources:
        journal, search = self._journal, self._as_built
        bans, taught = Bans.read(journal), taught_replies(journal)
        if search:
            additions = journal.read(Added)
            rules = rules_with(self._model.rules, additions.values())
            for name in [name for name in additions if name not in self._indexed]:
                added = _guarded(migrate_added(self._model, additions[name]), Guard(rules))
                search.index.add(documents_of([*added.pairs.values()], [*added.pairs]))
                self._indexed[name] = added
            shelf = Shelf(self._model, (self._indexed[name] for name in additions), bans)
            search = replace(search, lexicon=rules.lexicon, offered=shelf.offered)
        written = [*self._model.faq, *(FaqEntry(question=one.when, answer=one.say, tags=one.tags) for one in taught)]
        added_pairs = (pair for added in self._indexed.values() for pair in added.pairs.values())
        tags = {*self._built_tags, *_collect_tags(added_pairs), *tag_terms(t for entry in written for t in entry.tags)}
        reader = SceneReader(
            Lexicon.from_words(() if search else words(" ".join(f"{e.question} {e.answer}" for e in written)))
        )
        return _Sources(search, Lessons(taught, self._model.encoder) if taught else None, bans, tags, reader)

    def _curated(self, prompt: Conversation, scene: Scene, sources: _Sources) -> list[Curated]:
        # After a tool has answered, the reply is about its result, which no curated reply knows.
        if scene.fresh_results():
            return []
        message = scene.last_message.text
        # A profile model knows better when the FAQ's examples apply, but it has learned from every tag's wording.
        with_examples = any(tag != UNSEEN_TAG for tag in prompt.tags) or not self._has_profile_model
        listed = from_faq(self._faq, message, prompt, with_examples=with_examples) if self._faq else []
        taught = sources.lessons(message, prompt.tags) if sources.lessons else []
        listed = [one for one in listed if not sources.bans.covers_text(one.source.text)]
        # A lesson overrules the FAQ, unless the message is plainly another of the FAQ's questions.
        rival = max((one.confidence for one in listed), default=0)
        return [
            *(one._replace(overrules=one.overrules and one.confidence > rival - _PLAINLY) for one in taught),
            *listed,
        ]


def _guarded(added: Added, guard: Guard) -> Added:
    """Another model may have scrubbed these, and what was the team's own value then may no longer be."""
    pairs = {
        row: pair._replace(template=str(guard.blank_foreign_values(parse_template(pair.template), Scene([]))))
        for row, pair in added.pairs.items()
    }
    return added.model_copy(update={"pairs": pairs})


def _collect_tags(pairs: Iterable[Pair]) -> set[str]:
    return {tag for tags in {pair.tags for pair in pairs} for tag in tags.split()}


def _replace_unseen_tags(prompt: Conversation, known_terms: set[str]) -> Conversation:
    known = [tag for tag in prompt.tags if known_terms.issuperset(tag_terms([tag]))]
    if len(known) == len(prompt.tags):
        return prompt
    return prompt.model_copy(update={"tags": known or [UNSEEN_TAG] * bool(known_terms)})


def _with_defaults(prompt: Conversation, defaults: AnswerConfig) -> Conversation:
    fields = ("speaker", "persona", "partner_persona", "profile")
    missing = {name: value for name in fields if (value := getattr(defaults, name)) and not getattr(prompt, name)}
    return prompt.model_copy(update=missing) if missing else prompt


def _last_turn(conversation: Conversation) -> Message | None:
    return next((message for message in reversed(conversation.messages) if message.role != "system"), None)


def _awaits_reply(conversation: Conversation) -> bool:
    last = _last_turn(conversation)
    return last is not None and (last.role == "tool" or (last.role == "user" and bool(last.content.strip())))
