"""Finds precedents: logged exchanges in which the team gave this reply, in a situation like the request's."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from redraft.retrieval.pairs import Pair
from redraft.slots.guard import find_actions
from redraft.slots.record_state import RecordState, get_reliance
from redraft.slots.scene import Scene
from redraft.slots.template import Template, is_slot_term, parse_template, split_template
from redraft.text.sentences import is_question, split_sentences
from redraft.text.similarity import WordSet, embed_words, get_word_weight, has_denial, has_negation
from redraft.text.tokens import words
from redraft.text.word_vectors import Vectors

_SAME_POINT_COSINE = 0.55
_TOPIC_WEIGHT = 4.0  # a word that weighs more names a subject
_SYNONYM_COSINE = 0.4
_YES_OR_NO = frozenset("yes yeah yep no nope 是 对".split())


class _Point(NamedTuple):
    """What a reply says, apart from its wording and its facts."""

    outline: tuple[bool, bool]  # whether it denies, and whether it asks
    vector: Vectors


def _list_stated_fields(template: Template) -> set[str]:
    return {slot.field for slot in template.slots if slot.origin == "tool"}


@lru_cache(maxsize=1 << 15)
def _describe_point(terms: str, ending: str) -> _Point:
    literal_words = [word for word in terms.split() if not is_slot_term(word)]
    denies = has_negation(literal_words) or "no" in literal_words[:1]
    return _Point((denies, ending in ("?", "？")), embed_words(literal_words))


def find_same_replies(template: Template, hits: Sequence[Pair]) -> list[Pair]:
    """Those that state the same fields in similar words. A reply that lost a sentence to the storage rule is left out,
    since the rest may not have been the answer."""
    fields, acts = _list_stated_fields(template), bool(find_actions(template))
    own = _describe_point(template.indexed, template.literals[-1].rstrip()[-1:])

    def makes_same_point(pair: Pair) -> bool:  # the cheapest tests come first
        other_template = parse_template(pair.template)
        if _list_stated_fields(other_template) != fields:
            return False
        if _answers_more(pair, template):
            return False
        other = _describe_point(pair.reply_terms, other_template.literals[-1].rstrip()[-1:])
        is_similar = other.outline == own.outline and float(other.vector @ own.vector) >= _SAME_POINT_COSINE
        return other_template == template or (is_similar and bool(find_actions(other_template)) == acts)

    return [pair for pair in hits if pair.is_whole and makes_same_point(pair)]


def _answers_more(pair: Pair, template: Template) -> bool:
    """Whether the logged reply is longer, and takes up a subject of its message that `template` does not."""
    if len(pair.reply_terms) <= len(template.indexed):
        return False
    echoed = set(pair.reply_terms.split()).intersection(pair.last.split()).difference(template.words)
    return any(word.isalpha() and get_word_weight(word) > _TOPIC_WEIGHT for word in echoed)


def is_established_wording(template: Template, hits: Sequence[Pair]) -> bool:
    """Whether a second customer got these very words, or other replies have each two adjacent words of them. A slip
    of one agent, or of a generator, has neither."""
    stored = str(template)
    others = {pair.template: pair.reply_terms for pair in hits if pair.uses > 1 or pair.template != stored}

    def is_in_other_reply(bigram: tuple[str, str]) -> bool:
        clue = " ".join(bigram).removeprefix("^ ").removesuffix(" $")
        return any(clue in terms and bigram in _list_bigrams(parse_template(other)) for other, terms in others.items())

    return stored in others or all(map(is_in_other_reply, _list_bigrams(template)))


@lru_cache(maxsize=1 << 15)
def _list_bigrams(template: Template) -> frozenset[tuple[str, str]]:
    sentences = (sentence.words for sentence in split_template(template) if sentence.words)
    return frozenset(bigram for sentence in sentences for bigram in pairwise(["^", *sentence, "$"]))


def says_yes_or_no(template: Template) -> bool:
    return has_negation(template.words) or not _YES_OR_NO.isdisjoint(template.words[:1])


def filter_by_state(pairs: Sequence[Pair], state: RecordState, template: Template, scene: Scene) -> list[Pair]:
    """Those whose records were in `state`. A record in the background matters only to a reply that may be about it."""
    if state.reliance in ("fresh", "quoted"):
        return [pair for pair in pairs if pair.state == str(state)]
    is_asked = any(map(is_question, split_sentences(scene.last_message.text)))
    if is_asked or says_yes_or_no(template):
        return [pair for pair in pairs if pair.state == str(state) or get_reliance(pair.state) == "none"]
    return [pair for pair in pairs if get_reliance(pair.state) not in ("fresh", "quoted")]


def filter_by_polarity(pairs: Sequence[Pair], scene: Scene) -> list[Pair]:
    is_denial = has_denial(scene.last_message.terms)
    return [pair for pair in pairs if has_denial(pair.last.split()) == is_denial]


def filter_by_subject(pairs: Sequence[Pair], template: Template, scene: Scene) -> list[Pair]:
    """Those whose context gave the reply no subject that this conversation lacks. "What's the new address?" after
    "Change my address" is no precedent after "Where is my order?"."""
    spoken = WordSet(word for turn in scene.turns[-8:] for word in words(" ".join(turn.terms).replace("_", " ")))
    subjects = {word for word in template.words if word.isalpha() and get_word_weight(word) > _TOPIC_WEIGHT}
    missing = {word for word in subjects if spoken.get_similarity(word) < _SYNONYM_COSINE}
    return [pair for pair in pairs if missing.isdisjoint(f"{pair.last} {pair.earlier}".split())]
