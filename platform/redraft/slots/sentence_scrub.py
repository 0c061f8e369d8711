"""The storage rule: a sentence is kept only if the team made its point, in any wording, to enough customers."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain, compress, islice, pairwise

import numpy as np

from redraft.conversations.identity import ANONYMOUS_CONVERSATIONS_PER_CUSTOMER, count_customers
from redraft.slots.scene import Scene
from redraft.slots.template import Template, is_slot_term, join_templates, parse_template, split_template
from redraft.text.similarity import (
    get_word_direction,
    get_word_weight,
    has_negation,
    is_negation,
    stack_word_directions,
)
from redraft.text.tokens import STOP_WORDS, is_cjk, stem, words
from redraft.text.word_vectors import Vectors

_MIN_OVERLAP = 0.5  # the share of a sentence's weight that another sentence must have to make the same point
_SYNONYM_COSINE = 0.55
_GENERIC_WEIGHT = 2.5  # a word that weighs less, such as "once", tells nothing about a customer
_COMMON_SHARE = 0.01  # nor does a word that this share of all customers got
_MAX_COMPARISONS = 300  # for one sentence
_BEFORE_A_VERB = frozenset({"can", "please", "we", "we'll", "i'll"})  # the choice of such a verb is only wording
_NEGATED = "<negated>"

Point = frozenset[str]  # the stems of a sentence's content words


class SentenceCounts:
    """Records which customers got each sentence of the logs."""

    def __init__(self, min_customers: int) -> None:
        self.min_customers = min_customers
        self.customers: set[str] = set()
        self.audiences: defaultdict[Point, set[str]] = defaultdict(set)
        self.words_by_stem: dict[str, str] = {}
        self.verbs: set[str] = set()  # stems
        self.extract_points = lru_cache(maxsize=1 << 17)(self._extract_points)

    def add_reply(self, template: Template, customers: Collection[str]) -> None:
        self.customers.update(customers)
        for point in self.extract_points(template):
            # More customers than this cannot change the decision.
            if len(audience := self.audiences[point]) < self.min_customers * ANONYMOUS_CONVERSATIONS_PER_CUSTOMER:
                audience.update(customers)

    def add_stored_replies(self, stored_templates: Iterable[str]) -> None:
        """For replies that have passed the rule before."""
        customers = [f"stored {number}" for number in range(self.min_customers)]
        for stored in dict.fromkeys(stored_templates):
            self.add_reply(parse_template(stored), customers)

    def _extract_points(self, template: Template) -> list[Point]:
        return list(map(self._extract_point, split_template(template)))

    def _extract_point(self, sentence: Template) -> Point:
        literal = [word for word in sentence.words if not is_slot_term(word)]
        content = [word for word in literal if word not in STOP_WORDS and not is_negation(word)]
        # A Chinese word is a pair of characters, each of which may be common alone.
        content += [a + b for a, b in pairwise(literal) if is_cjk(a) and is_cjk(b) and not {a, b} & STOP_WORDS]
        self.verbs.update(stem(word) for before, word in pairwise(literal) if before in _BEFORE_A_VERB)
        for word in content:
            self.words_by_stem[stem(word)] = min(word, self.words_by_stem.get(stem(word), word))  # whatever the order
        return frozenset([*map(stem, content), *[_NEGATED] * has_negation(literal)])


class SentenceScrubber:
    """Removes the sentences of a reply that may be one customer's own.

    Sentence B makes the point of sentence A if it has half of A's weight, A's polarity, and every word of A that could
    tell something about a customer, or a synonym. "Sorry about your order" therefore does not support "Sorry about
    your surgery".
    """

    def __init__(self, counts: SentenceCounts) -> None:
        self._counts, self._stems = counts, list(counts.words_by_stem)
        self._common_threshold = max(counts.min_customers, _COMMON_SHARE * count_customers(counts.customers))
        self._points_by_stem: defaultdict[str, list[Point]] = defaultdict(list)  # largest audience first
        for point in sorted(counts.audiences, key=lambda point: (-len(counts.audiences[point]), sorted(point))):
            for word in point:
                self._points_by_stem[word].append(point)
        self._is_shared = lru_cache(maxsize=None)(self._check_shared)
        self._is_telling = lru_cache(maxsize=None)(self._check_telling)
        self._get_synonyms = lru_cache(maxsize=None)(self._find_synonyms)

    def mark_shared_sentences(self, template: Template) -> list[bool]:
        """One flag for each of `split_template(template)`."""
        return list(map(self._is_shared, self._counts.extract_points(template)))

    def scrub_template(self, template: Template) -> Template:
        """`template` itself if all of it is shared. The result has no words if none of it is."""
        if all(flags := self.mark_shared_sentences(template)):
            return template
        return join_templates(compress(split_template(template), flags))

    def _check_shared(self, point: Point) -> bool:
        if point <= {_NEGATED}:  # "Hello!" tells nothing
            return True
        min_customers = self._counts.min_customers
        return self._reaches([point], min_customers) or self._reaches(self._find_paraphrases(point), min_customers)

    def _reaches(self, points: Iterable[Point], customer_count: float) -> bool:
        audience: set[str] = set()
        for point in points:
            audience.update(self._counts.audiences.get(point, ()))
            if len(audience) >= customer_count and count_customers(audience) >= customer_count:
                return True
        return False

    def _find_paraphrases(self, point: Point) -> Iterator[Point]:
        weights = {word: 1 + get_word_weight(self._counts.words_by_stem[word]) for word in point - {_NEGATED}}
        telling = [self._get_synonyms(word) for word in weights if self._is_telling(word)]
        heaviest = sorted(weights, key=lambda word: (-weights[word], word))[:2]
        anchors = min(map(sorted, telling), key=lambda words: (self._count_points(words), words), default=heaviest)
        limit, min_overlap = _MAX_COMPARISONS // max(len(anchors), 1), _MIN_OVERLAP * sum(weights.values())
        for other in chain.from_iterable(islice(self._points_by_stem[word], limit + 1) for word in anchors):
            if (_NEGATED in other) == (_NEGATED in point) and not any(map(other.isdisjoint, telling)):
                overlap = sum(w for word, w in weights.items() if not other.isdisjoint(self._get_synonyms(word)))
                if overlap >= min_overlap:
                    yield other

    def _count_points(self, words: Iterable[str]) -> int:
        return sum(len(self._points_by_stem[word]) for word in words)

    def _check_telling(self, word: str) -> bool:
        is_generic = word in self._counts.verbs or get_word_weight(self._counts.words_by_stem[word]) < _GENERIC_WEIGHT
        return not is_generic and not self._reaches(self._points_by_stem[word], self._common_threshold)

    def _find_synonyms(self, word: str) -> frozenset[str]:
        """With `word` itself."""
        if not word.isascii() or not word.isalpha():
            return frozenset([word])
        cosines = self._directions @ get_word_direction(self._counts.words_by_stem[word])
        return frozenset([word, *(self._stems[row] for row in np.flatnonzero(cosines >= _SYNONYM_COSINE))])

    @cached_property
    def _directions(self) -> Vectors:
        return stack_word_directions(self._counts.words_by_stem[word] for word in self._stems)


def uses_stored_sentences(template: Template, stored_replies: Iterable[str], scene: Scene) -> bool:
    """The storage rule for generated text: the telling words of each sentence are all in one of `stored_replies`, which
    are space-separated terms, unless this conversation or its persona supplied them."""
    supplied = {word for _, text in scene.texts for word in words(text)}
    stored = [set(reply.split()) for reply in stored_replies]
    for sentence in split_template(template):
        telling = {
            w for w in sentence.words if not is_slot_term(w) and get_word_weight(w) >= _GENERIC_WEIGHT
        } - supplied
        if not any(map(telling.issubset, stored)):
            return False
    return True
