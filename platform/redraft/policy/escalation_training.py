"""Fits the escalation weights to the model-written examples: `python -m redraft.policy.escalation_training`.

Each line of an example file is a message. `{a/b}` expands to one message per alternative.
"""

import hashlib
import itertools
import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import save_file
from scipy import sparse
from sklearn.svm import LinearSVC
from spylls.hunspell import Dictionary

from redraft.policy.escalation import BUILT_IN_TOPICS, WEIGHTS_PATH
from redraft.policy.escalation_features import (
    CONCEPTS_PATH,
    NGRAM_BUCKET_COUNT,
    WINDOW_SIZE,
    Window,
    embed_window,
    extract_features,
    split_windows,
)
from redraft.text.word_vectors import SIZE, Vectors

EXAMPLE_PATHS = [Path(__file__).parent / "escalation_examples" / f"{name}.txt" for name in (*BUILT_IN_TOPICS, "none")]
NEGATIVE_LABEL = len(BUILT_IN_TOPICS)
_MAX_EXPANSIONS_PER_LINE = 80
_RANDOM_NEGATIVE_COUNT = 12_000
_NGRAM_SCALE = 0.4  # below 1, so that regularisation favours the features that generalise to unseen words
_RIDGE_PENALTY = 10.0


class Example(NamedTuple):
    """A training window, with an index into `EXAMPLE_PATHS` as its label."""

    window: Window
    label: int
    weight: float


def compute_source_digest() -> str:
    """Return the SHA-256 of the example and concept files, which the weights file records."""
    return hashlib.sha256(
        "".join(path.read_text("utf-8") for path in (*EXAMPLE_PATHS, CONCEPTS_PATH)).encode()
    ).hexdigest()


def load_examples() -> list[Example]:
    """Return a deterministic sample of each line's expansions. Expansions are correlated, so each weighs less."""
    generator = random.Random(0)
    examples = []
    for label, path in enumerate(EXAMPLE_PATHS):
        for line in path.read_text("utf-8").splitlines():
            alternatives = [part.split("/") for part in re.split("[{}]", line)]
            messages = ["".join(parts) for parts in itertools.product(*alternatives)]
            messages = generator.sample(messages, min(len(messages), _MAX_EXPANSIONS_PER_LINE))
            examples += [Example(next(split_windows(text)), label, len(messages) ** -0.4) for text in messages]
    return examples


def augment_examples(examples: Sequence[Example]) -> list[Example]:
    """Return `examples`, copies joined to a negative example, and random word sequences as negatives.

    The random sequences teach the classifier that one alarming word is insufficient without its context.
    """
    generator = random.Random(0)
    augmented = list(examples)
    dictionary_words = [entry.stem.lower() for entry in Dictionary.from_files("en_US").dic.words if len(entry.stem) < 7]
    for is_english, random_count in ((True, _RANDOM_NEGATIVE_COUNT), (False, _RANDOM_NEGATIVE_COUNT // 12)):
        subset = [example for example in examples if example.window[0].isascii() == is_english]
        negatives = [example.window for example in subset if example.label == NEGATIVE_LABEL]
        fragments: list[Window] = []  # single words of positive examples, and phrases of negative ones
        for window, label, weight in subset:
            context = generator.choice(negatives)
            if len(window + context) <= WINDOW_SIZE:
                augmented.append(Example(generator.choice([window + context, context + window]), label, weight / 2))
            sampling_rate, max_size = (1.0, 3) if label == NEGATIVE_LABEL else (0.4, 1)
            if generator.random() < weight**2 * sampling_rate:
                fragments += [window[start : start + generator.randint(1, max_size)] for start in range(len(window))]
        if is_english:
            fragments += [(word,) for word in generator.sample(dictionary_words, len(fragments) // 4)]
        for _ in range(random_count):
            terms = tuple(itertools.chain.from_iterable(generator.choices(fragments, k=WINDOW_SIZE)))
            augmented.append(Example(terms[: generator.randint(3, WINDOW_SIZE)], NEGATIVE_LABEL, 0.3))
    return augmented


def build_feature_matrix(windows: Sequence[Window]) -> sparse.csr_matrix:
    """Return [window, feature]: the dense features, then the n-gram buckets."""
    indices, values = [], []
    for window in windows:
        dense, buckets = extract_features(window)
        nonzero = np.flatnonzero(dense)
        indices.append(np.concatenate([nonzero, len(dense) + buckets]))
        values.append(np.concatenate([dense[nonzero], np.full(len(buckets), _NGRAM_SCALE)]))
    return sparse.csr_matrix(
        (np.concatenate(values), np.concatenate(indices), np.cumsum([0, *map(len, indices)])),
        shape=(len(windows), len(dense) + NGRAM_BUCKET_COUNT),
    )


def fit_weights(examples: Sequence[Example]) -> dict[str, Vectors]:
    """Return the tensors of the weights file. A topic's score is its margin over the negative class."""
    windows, labels, sample_weights = zip(*augment_examples(examples), strict=True)
    classifier = LinearSVC(C=0.08, dual=True, tol=0.1, random_state=0)
    classifier.fit(build_feature_matrix(windows), labels, np.array(sample_weights))
    coefficients = (classifier.coef_[:NEGATIVE_LABEL] - classifier.coef_[NEGATIVE_LABEL]).T / 2
    negatives = np.array([embed_window(e.window) * e.weight**0.5 for e in examples if e.label == NEGATIVE_LABEL])
    tensors = {
        "dense": coefficients[:-NGRAM_BUCKET_COUNT],
        "ngram": coefficients[-NGRAM_BUCKET_COUNT:] * _NGRAM_SCALE,
        "bias": (classifier.intercept_[:NEGATIVE_LABEL] - classifier.intercept_[NEGATIVE_LABEL]) / 2,
        "negative_precision": np.linalg.inv(negatives.T @ negatives + _RIDGE_PENALTY * np.eye(SIZE)),
    }
    return {name: np.ascontiguousarray(tensor, np.float32) for name, tensor in tensors.items()}


if __name__ == "__main__":
    save_file(fit_weights(load_examples()), WEIGHTS_PATH, metadata={"source_digest": compute_source_digest()})
