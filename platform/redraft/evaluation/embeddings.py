"""Embedding Average, Extrema and Greedy, and the word vectors that they need."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from redraft.conversations.source import text_source
from redraft.errors import DataError
from redraft.evaluation.measures import Floats
from redraft.text.tokens import fold

Vectors = Mapping[str, Floats]

_WIDTH = 100


def read_vectors(path: str | Path, wanted: Collection[str], encoding: str = "utf-8") -> Vectors:
    """GloVe's, word2vec's or fastText's text format: a word and its numbers on each line. The first spelling counts."""
    vectors: dict[str, Floats] = {}
    with text_source(path, encoding) as source:
        width = 0
        for number, line in source.filled_lines():
            word, _, numbers = line.strip().replace("\t", " ").partition(" ")
            if not width and word.isdigit() and numbers.isdigit():  # a header
                continue
            if not width or (fold(word) in wanted and fold(word) not in vectors):
                try:
                    vector = np.array(numbers.split(), float)
                except ValueError:
                    vector = np.zeros(0)
                width = width or len(vector)
                if not width or len(vector) != width or not np.isfinite(vector).all():
                    raise source.error(f"expected a word and {width or 'its'} numbers", number)
                vectors[fold(word)] = vector
    if not vectors.keys() & wanted:
        raise DataError(f"{path} has no vector for any word of the replies")
    return vectors


def train_vectors(texts: Sequence[Sequence[str]]) -> Vectors:
    """Latent semantic analysis: words that share texts get like vectors."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.utils.extmath import randomized_svd

    if not any(texts):
        return {}
    counter = TfidfVectorizer(analyzer=list)
    weights = counter.fit_transform(texts)
    _, strengths, axes = randomized_svd(weights, min(_WIDTH, *weights.shape), n_iter=3, random_state=0)
    return dict(zip(counter.get_feature_names_out(), _unit(axes.T * np.sqrt(strengths)), strict=True))


def embedding_scores(
    reply: Sequence[str], logged: Sequence[str], vectors: Vectors
) -> tuple[float | None, float | None, float]:
    """Average, Extrema and Greedy. The first two skip a logged reply that has no known word."""
    ours, theirs = (np.array([vectors[word] for word in text if word in vectors]) for text in (reply, logged))
    if not len(theirs):
        return None, None, 0.0
    if not len(ours):
        return 0.0, 0.0, 0.0
    cosines = (_unit(ours) @ _unit(theirs).T).clip(min=0)
    return (
        float(_unit(ours.sum(axis=0)) @ _unit(theirs.sum(axis=0))),
        float(_unit(_extrema(ours)) @ _unit(_extrema(theirs))),
        float(cosines.max(axis=1).mean() + cosines.max(axis=0).mean()) / 2,
    )


def _extrema(vectors: Floats) -> Floats:
    return np.asarray(np.take_along_axis(vectors, np.abs(vectors).argmax(axis=0)[None], axis=0)[0])


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))
