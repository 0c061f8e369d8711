"""Corpus statistics behind the ranker's features: IDF, and Song et al.'s topic, translation and fluency models."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, repeat
from math import log

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from redraft.models.bags import FeatureIds
from redraft.retrieval.matcher import Exchange
from redraft.slots.template import Template
from redraft.slots.usage import Usage

WORDS = 1500
TOPICS = 24
_SAMPLE = 20_000  # pairs that the topic and translation models see

Matrix = NDArray[np.float32]


class Counts(BaseModel):
    replies: int
    replies_by_word: dict[str, int]  # in the logged replies, before slotting
    words: list[str]  # the rows and columns of the topic and translation tables
    followers: dict[str, float]  # P(b | a), by "a b"


class _Idf(dict[str, float]):
    """A dictionary, since a request looks up thousands of words."""

    def __init__(self, counts: Counts) -> None:
        super().__init__((w, max(log((counts.replies + 1) / (n + 1)), 0.1)) for w, n in counts.replies_by_word.items())
        self._rarest = log((counts.replies + 1) / 2)

    def __missing__(self, word: str) -> float:
        return self._rarest


class Statistics:
    def __init__(self, counts: Counts, topics: Matrix, translation: Matrix) -> None:
        self.counts = counts
        self.topics = topics  # P(topic | word) [words, topics]
        self.translation = translation  # P(reply word | message word) [words, words]
        self.ids = FeatureIds(counts.words)
        self.idf = _Idf(counts).__getitem__
        self._usual = {word: n / counts.replies * self.idf(word) for word, n in counts.replies_by_word.items()}
        self._usual_mass = sum(self._usual.values())
        self.describe = lru_cache(maxsize=1 << 15)(self._describe)

    def __reduce__(self) -> tuple[type["Statistics"], tuple[Counts, Matrix, Matrix]]:
        return Statistics, (self.counts, self.topics, self.translation)

    def blandness(self, words: Sequence[str]) -> float:
        """The IDF-weighted F1 that a reply can expect in any situation at all."""
        usual = sum(map(self._usual.get, dict.fromkeys(words), repeat(0.0)))
        return 2 * usual / (self._usual_mass + sum(map(self.idf, words)) or 1)

    def _describe(self, template: Template) -> tuple[list[int], float, float]:
        """Its word ids, and the mean and the least of its bigram probabilities."""
        followers = list(map(self.counts.followers.get, _bigrams(template), repeat(0.0)))
        return self.ids.encode(template.words), sum(followers) / len(followers), min(followers)


def _bigrams(template: Template) -> list[str]:
    return [f"{a} {b}" for a, b in pairwise(["^", *template.terms, "$"])]


def learn_statistics(
    exchanges: Sequence[Exchange], logged: Sequence[set[str]], min_customers: int, seed: int
) -> Statistics:
    """`logged` has each exchange's reply words before slotting, less those that may not be stored."""
    shared = Usage((e.customer, [*e.situation.last.split(), *e.template.words]) for e in exchanges).shared_by(
        min_customers
    )
    ids = FeatureIds(list(shared)[:WORDS])
    bigrams = Counter(pair for exchange in exchanges for pair in _bigrams(exchange.template))
    firsts = Counter(term for exchange in exchanges for term in ["^", *exchange.template.terms])
    storable = Usage((exchange.customer, _bigrams(exchange.template)) for exchange in exchanges).shared_by(
        min_customers
    )
    counts = Counts(
        replies=len(exchanges),
        replies_by_word=dict(sorted(Counter(word for words in logged for word in words).items())),
        words=ids.features,
        followers={pair: round(bigrams[pair] / firsts[pair.partition(" ")[0]], 5) for pair in storable},
    )
    sample = exchanges[:: 1 + len(exchanges) // _SAMPLE]
    messages = [ids.encode(dict.fromkeys(exchange.situation.last.split()))[:30] for exchange in sample]
    replies = [ids.encode(dict.fromkeys(exchange.template.words))[:30] for exchange in sample]
    return Statistics(counts, _topics(messages, replies, len(ids), seed), _translation(messages, replies, len(ids)))


def _topics(messages: list[list[int]], replies: list[list[int]], size: int, seed: int) -> Matrix:
    from sklearn.decomposition import LatentDirichletAllocation  # slow to import, and only a build needs it
    from sklearn.preprocessing import MultiLabelBinarizer

    documents = [message + reply for message, reply in zip(messages, replies, strict=True)][
        :: 1 + len(messages) // 4000
    ]
    counts = MultiLabelBinarizer(classes=range(size), sparse_output=True).fit_transform(documents)
    weights = (
        LatentDirichletAllocation(TOPICS, max_iter=5, max_doc_update_iter=20, random_state=seed).fit(counts).components_
    )
    return np.ascontiguousarray((weights / weights.sum(axis=0)).T, np.float32)


def _translation(messages: list[list[int]], replies: list[list[int]], size: int) -> Matrix:
    """IBM Model 1, by three rounds of expectation maximisation over all (message word, reply word) links."""
    targets = [(message, word) for message, reply in zip(messages, replies, strict=True) for word in reply]
    cells = np.array([source * size + word for message, word in targets for source in message], np.intp)
    target_of = np.repeat(np.arange(len(targets)), [len(message) for message, _ in targets])
    table = np.ones((size, size))
    for _ in range(3):
        weights = table.ravel()[cells]
        shares = weights / np.bincount(target_of, weights)[target_of]
        links = np.bincount(cells, shares, size * size).reshape(size, size)
        table = links / (links.sum(axis=1, keepdims=True) + 1e-9)
    return table.astype(np.float32)
