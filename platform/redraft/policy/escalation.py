"""Detects customer messages that a person must handle."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from redraft.core.deadline import check_deadline
from redraft.errors import ConfigError
from redraft.policy.escalation_features import Window, embed_window, extract_features, split_windows
from redraft.text.word_vectors import Vectors

BUILT_IN_TOPICS = ("self_harm", "safety", "fraud", "legal", "person")  # in descending order of priority
WEIGHTS_PATH = Path(__file__).with_name("escalation.safetensors")

_BUILT_IN_THRESHOLDS = np.array([-0.15, -0.05, 0.0, 0.0, 0.1])  # lowest for self_harm, where a miss costs most
_TEAM_THRESHOLD = 0.4
_TEAM_RIDGE_PENALTY = 0.01
_NEAR_DUPLICATE_SIMILARITY = 0.9


class EscalationDetector:
    """Finds the escalation topic of a message. Deterministic and thread-safe.

    `team_topics` maps a topic name to example messages. Examples under a built-in name extend that topic.
    """

    def __init__(self, team_topics: Mapping[str, Sequence[str]]) -> None:
        self._team_classifiers = {name: _TeamClassifier(name, examples) for name, examples in team_topics.items()}
        self._topics_by_priority = (*BUILT_IN_TOPICS, *team_topics)
        self._classify_cached = lru_cache(maxsize=2**12)(self._classify_window)

    def find_topic(self, message: str) -> str | None:
        """Return the highest-priority topic that any sentence of `message` matches, or None."""
        matches = {topic for window in split_windows(message) for topic in self._classify_cached(window)}
        return next((topic for topic in self._topics_by_priority if topic in matches), None)

    def _classify_window(self, window: Window) -> tuple[str, ...]:
        check_deadline()
        topics = [name for name, classifier in self._team_classifiers.items() if classifier.matches_window(window)]
        margins = compute_scores(window, _load_weights()) - _BUILT_IN_THRESHOLDS
        if margins.max() > 0:
            topics.append(BUILT_IN_TOPICS[margins.argmax()])
        return tuple(topics)


class _TeamClassifier:
    """A ridge regression on mean word vectors, with target 1 for `examples` and 0 for the shipped negatives."""

    def __init__(self, name: str, examples: Sequence[str]) -> None:
        if isinstance(examples, str) or not examples or not all(any(split_windows(text)) for text in examples):
            raise ConfigError(
                f"escalation topic {name!r} needs a non-empty list of examples that each contain a word; "
                f"got {examples!r}"
            )
        self._example_vectors = np.array([embed_window(window) for text in examples for window in split_windows(text)])
        # By the Woodbury identity, the negatives enter only through their precomputed inverse Gram matrix.
        projected = self._example_vectors @ _load_weights()["negative_precision"]
        kernel = projected @ self._example_vectors.T + _TEAM_RIDGE_PENALTY * np.eye(len(projected))
        self._coefficients = np.linalg.solve(kernel, np.ones(len(projected))) @ projected

    def matches_window(self, window: Window) -> bool:
        vector = embed_window(window)
        is_near_duplicate = (self._example_vectors @ vector).max() > _NEAR_DUPLICATE_SIMILARITY
        return bool(is_near_duplicate or vector @ self._coefficients > _TEAM_THRESHOLD)


def compute_scores(window: Window, weights: Mapping[str, Vectors]) -> Vectors:
    """Return the score of `window` for each of `BUILT_IN_TOPICS`."""
    dense, buckets = extract_features(window)
    scores: Vectors = dense @ weights["dense"] + weights["ngram"][buckets].sum(axis=0) + weights["bias"]
    return scores


@cache
def _load_weights() -> dict[str, Vectors]:
    return load_file(WEIGHTS_PATH)
