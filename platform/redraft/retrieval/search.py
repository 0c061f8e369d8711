"""Finds the past replies for a batch of conversations."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from math import log
from statistics import fmean
from typing import NamedTuple

from redraft.conf.schema import RetrieveConfig
from redraft.conversations.schema import Conversation
from redraft.conversations.voice import Voice
from redraft.persona.recall import Recall
from redraft.preprocessing.reader import SceneReader
from redraft.retrieval.index import Index, Query
from redraft.retrieval.matcher import Matcher, Prediction
from redraft.retrieval.meaning import Nearest, Sense
from redraft.retrieval.pairs import UNSEEN_TAG, Pair, has_tags, tag_terms
from redraft.retrieval.situation import Situation, situation_of
from redraft.slots.lexicon import Lexicon
from redraft.slots.scene import Scene
from redraft.slots.template import Template, parse_template
from redraft.text.word_vectors import Vectors

MAX_CONTEXT_TERMS = 40
PREDICTED_WORD_BOOST = 8.0  # for a word that is certain, against 1 for a word of an earlier turn

_MANY_CUSTOMERS = 500
_UNLIKELY = 0.15  # of the likeliest word's probability; a predicted word under that is not worth its search
_SUBJECT_BOOST = 2 * PREDICTED_WORD_BOOST
_SURE = 0.25  # a `Prediction.certainty`


class Prototype(NamedTuple):
    pair: Pair
    rank: int
    score: float  # as a share of the first hit's
    votes: int  # hits with this template
    is_added: bool = False  # since the build, so no model has learned from it

    @property
    def template(self) -> Template:
        return parse_template(self.pair.template)


class Ask(NamedTuple):
    situation: Situation
    voice: Voice
    tags: Sequence[str]
    left_out: Collection[str] = ()  # ids of pairs; a training example must not find its own conversation


@dataclass(frozen=True)
class Found:
    scene: Scene
    situation: Situation
    prediction: Prediction
    recalled: Vectors | None  # from the profile memory, if there is one; lies near the vectors of fitting replies
    prototypes: list[Prototype]
    hits: list[Pair]  # all that the index returned, as evidence for the send policy
    sense: Sense | None = None  # from the sentence encoder, if there is one


@dataclass(frozen=True)
class Search:
    lexicon: Lexicon
    matcher: Matcher
    pairs: Sequence[Pair]
    index: Index
    config: RetrieveConfig
    recall: Recall | None = None
    nearest: Nearest | None = None
    offered: Callable[[int], Pair | None] | None = None  # by row, where a state has changed what `pairs` says

    def __call__(self, conversations: Sequence[Conversation], left_out: Collection[str] = ()) -> list[Found]:
        scenes = [self._reader.read(conversation.merged()) for conversation in conversations]
        asks = [Ask(situation_of(scene), scene.voice, scene.tags, left_out) for scene in scenes]
        founds = (
            Found(scene, ask.situation, *one) for scene, ask, one in zip(scenes, asks, self.find(asks), strict=True)
        )
        return list(map(self._with_nearest, asks, founds))

    def find(self, asks: Sequence[Ask]) -> list[tuple[Prediction, Vectors | None, list[Prototype], list[Pair]]]:
        predictions = [self.matcher.predict(ask.situation) for ask in asks]
        hits, pair_at = self.index.search(list(map(self._query, asks, predictions))), self._pair_at
        allowed = [
            [
                (pair, score, row >= len(self.pairs))
                for row, score in found
                if (pair := pair_at(row)) and pair.id not in ask.left_out
            ]
            for ask, found in zip(asks, hits, strict=True)
        ]
        recalled = map(self._with_recalled, asks, predictions, map(self._prototypes, allowed, predictions))
        return [(*one, [pair for pair, *_ in found]) for one, found in zip(recalled, allowed, strict=True)]

    @cached_property
    def _reader(self) -> SceneReader:
        return SceneReader(self.lexicon)

    def _pair_at(self, row: int) -> Pair | None:
        return self.offered(row) if self.offered else self.pairs[row]

    def _with_recalled(
        self, ask: Ask, prediction: Prediction, searched: list[Prototype]
    ) -> tuple[Prediction, Vectors | None, list[Prototype]]:
        """The memory's replies join the index's: first if it is to order them, and else last."""
        if self.recall is None:
            return prediction, None, searched
        vector, rows = self.recall(ask.situation, ask.voice, tag_terms(ask.tags), ask.left_out)
        by_template = {prototype.pair.template: prototype for prototype in searched}
        recalled = [
            by_template.get(pair.template) or Prototype(pair, self.config.hits, 0.0, 0)
            for pair in filter(None, map(self._pair_at, rows))
            if has_tags(pair, ask.tags)
        ]
        joined = [*recalled, *searched] if self.config.order == "memory" else [*searched, *recalled]
        return prediction, vector, list({prototype.pair.template: prototype for prototype in joined}.values())

    def _with_nearest(self, ask: Ask, found: Found) -> Found:
        """The sentence encoder's replies come last."""
        if self.nearest is None:
            return found
        sense = self.nearest.meaning.sense_of(ask.situation)
        by_template = {prototype.pair.template: prototype for prototype in found.prototypes}
        pairs = filter(None, map(self._pair_at, self.nearest.rows(sense)))
        allowed = (pair for pair in pairs if has_tags(pair, ask.tags) and pair.id not in ask.left_out)
        for pair in islice(allowed, self.nearest.hits):
            by_template.setdefault(pair.template, Prototype(pair, self.config.hits, 0.0, 0))
        return replace(found, prototypes=[*by_template.values()], sense=sense)

    def reply_vectors(self, templates: Sequence[Template]) -> Vectors:
        """In the space of whatever orders the replies."""
        if self.recall and self.config.order == "memory":
            return self.recall.memory.reply_vectors([template.words for template in templates])
        return self.matcher.vectors_of(templates)

    def _query(self, ask: Ask, prediction: Prediction) -> Query:
        boosts = dict.fromkeys(ask.situation.earlier.split(), 1.0) | dict.fromkeys(ask.situation.last.split(), 2.0)
        # Words that many customers use cost the most to search for, and say the least.
        telling = sorted(boosts, key=lambda term: -boosts[term] * self._rarity(term))
        spared = [term for term in telling if self._customers(term) > _MANY_CUSTOMERS][self.config.common_terms :]
        telling = [term for term in telling if term not in spared][:MAX_CONTEXT_TERMS]
        predicted = self.matcher.likeliest_words(prediction, self.config.query_words)
        least = _UNLIKELY * max(predicted.values(), default=0)
        reply = {word: round(PREDICTED_WORD_BOOST * chance, 3) for word, chance in predicted.items() if chance >= least}
        reply = self._subjects(telling, prediction) | reply if predicted else {}
        size = self.config.hits // 2 if self._is_sure(prediction) else self.config.hits
        return Query(size, {term: boosts[term] for term in telling}, reply, tag_terms(ask.tags), UNSEEN_TAG in ask.tags)

    def _is_sure(self, prediction: Prediction) -> bool:
        """Whether a short list will do, since the matcher knows roughly what the reply says. That of small logs is
        often sure and wrong."""
        config = self.config
        can_shorten = config.order == "matcher" and config.sure_candidates < config.candidates
        return can_shorten and self.lexicon.customers > _MANY_CUSTOMERS and prediction.certainty > _SURE

    def _subjects(self, terms: list[str], prediction: Prediction) -> dict[str, float]:
        """A rare word of the conversation is seldom among the reply's likeliest, but tells the most if it is there.
        One that is too rare for the matcher is taken to be as likely as the others."""
        words, most = self.matcher.words, min(_MANY_CUSTOMERS, self.lexicon.customers // 10)
        rare = [term for term in terms if 0 < self.lexicon.words.get(term, 0) <= most]
        chances = {term: float(prediction.probabilities[words[term]]) for term in rare if term in words}
        usual = fmean(chances.values() or [0.0])
        return {term: round(_SUBJECT_BOOST * chances.get(term, usual), 3) for term in rare if usual}

    def _customers(self, term: str) -> int:
        return self.lexicon.words.get(term, self.lexicon.customers // 4 if term[0] in "{<" else 0)

    def _rarity(self, term: str) -> float:
        return log(1 + self.lexicon.customers / customers) if (customers := self._customers(term)) else 0.0

    def _prototypes(self, hits: list[tuple[Pair, float, bool]], prediction: Prediction) -> list[Prototype]:
        """The best hit of each template. The matcher, if it is to order them, also chooses among them."""
        votes = Counter([pair.template for pair, *_ in hits])
        best = {hit[0].template: hit for hit in reversed(hits)}
        distinct = [best[template] for template in votes]
        ranks = list(range(min(len(distinct), self.config.candidates)))
        if self.config.order == "matcher" and distinct:
            fit = self.matcher.expected_f1(prediction, [pair.reply_terms for pair, *_ in distinct]).tolist()
            size = self.config.sure_candidates if self._is_sure(prediction) else len(ranks)
            # The search's own first few stay in, for replies too rare for the matcher to have learned.
            added = [rank for rank, (*_, is_added) in enumerate(distinct) if is_added]
            by_fit = sorted(range(len(distinct)), key=fit.__getitem__, reverse=True)
            kept = [*dict.fromkeys([*ranks[: size // 4], *added[: size // 4], *by_fit])][:size]
            ranks = sorted(kept, key=fit.__getitem__, reverse=True)
        return [
            Prototype(pair, rank, score / (hits[0][1] or 1), votes[pair.template], is_added)
            for rank in ranks
            for pair, score, is_added in [distinct[rank]]
        ]
