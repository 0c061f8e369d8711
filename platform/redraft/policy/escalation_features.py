"""Converts a message to windows of words, and a window to the sparse features of the escalation classifier."""

import re
import zlib
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from redraft.text.dictionary import is_english
from redraft.text.tokens import words
from redraft.text.word_vectors import Vectors, unit, word_vector

Window = tuple[str, ...]

CONCEPTS_PATH = Path(__file__).with_name("escalation_concepts.txt")
WINDOW_SIZE = 16  # words; windows of a longer sentence overlap by half
NGRAM_BUCKET_COUNT = 2**15
_MIN_CLAUSE_SIZE = 4  # words
_MIN_CORRECTED_LENGTH = 5  # characters; a shorter word is one edit away from too many others
_MAX_WORD_LENGTH = 24  # bounds the cost of subword tokenisation
_MIN_CONCEPT_SIMILARITY = 0.4  # unrelated words reach this cosine
_SENTENCE_BOUNDARY = re.compile(r"[.!?;]\s|[\n。！？；]|(?<=[a-z])[.!?](?=[A-Z])")
_CLAUSE_BOUNDARY = re.compile(r"[,:]\s|[，—]|\s(?=(?:and|but|because|so)\s)")

_DISTANCES = np.arange(WINDOW_SIZE) - np.arange(WINDOW_SIZE)[:, None]
# [earlier word, later word]: the weight of an ordered word pair, which decays with distance.
_PAIR_WEIGHTS = np.where(_DISTANCES > 0, 0.7 ** (_DISTANCES - 1.0), 0).astype(np.float32)


def split_windows(text: str) -> Iterator[Window]:
    """Yield the folded words of each sentence of `text`, at most `WINDOW_SIZE` at a time, then those of its clauses."""
    for sentence in _SENTENCE_BOUNDARY.split(text):
        clauses = [
            tuple(word[:_MAX_WORD_LENGTH] for word in words(clause))
            for clause in _CLAUSE_BOUNDARY.split(sentence.replace("-", " "))
        ]
        if terms := tuple(chain.from_iterable(clauses)):
            last_start = max(len(terms) - WINDOW_SIZE, 0)
            for start in (*range(0, last_start, WINDOW_SIZE // 2), last_start):
                yield terms[start : start + WINDOW_SIZE]
            yield from (clause for clause in clauses if _MIN_CLAUSE_SIZE <= len(clause) < min(len(terms), WINDOW_SIZE))


def embed_window(window: Window) -> Vectors:
    """Return the mean word vector of `window`, scaled to unit length."""
    return unit(np.sum([word_vector(word) for word in window], axis=0))


def extract_features(window: Window) -> tuple[Vectors, NDArray[np.intp]]:
    """Return the dense features of `window`, and the hash buckets of its words and word bigrams."""
    window = tuple(map(_correct_typo, window))
    activations = np.array([_compute_concept_activations(word) for word in window])  # [word, concept]
    pooled = activations.max(axis=0)
    ordered_pairs = activations.T @ _PAIR_WEIGHTS[: len(window), : len(window)] @ activations
    unordered_pairs = np.outer(pooled, pooled)
    # The factors set each feature group's effective regularisation, and were chosen by cross-validation.
    groups = [2 * embed_window(window), pooled, np.minimum(ordered_pairs, 1).ravel(), 0.5 * unordered_pairs.ravel()]
    ngrams = [*window, *map(" ".join, pairwise(("<", *window, ">")))]
    buckets = {zlib.crc32(ngram.replace("'", "").encode()) % NGRAM_BUCKET_COUNT for ngram in ngrams}
    return np.concatenate(groups), np.array(sorted(buckets))


@lru_cache(maxsize=2**14)
def _correct_typo(word: str) -> str:
    """Return the seed word that is one edit from `word` if the dictionary lacks `word`, otherwise `word`."""
    if len(word) < _MIN_CORRECTED_LENGTH:
        return word
    match = process.extractOne(word, _load_concepts().seed_words, scorer=OSA.distance, score_cutoff=1)
    return match[0] if match and match[0] != word and not is_english(word) else word


@lru_cache(maxsize=2**14)
def _compute_concept_activations(word: str) -> Vectors:
    """Return, per concept, the cosine of `word` and the nearest seed word, rescaled to [0, 1]."""
    concepts = _load_concepts()
    similarities = np.maximum.reduceat(concepts.seed_vectors @ unit(word_vector(word)), concepts.offsets)
    activations = np.maximum(similarities - _MIN_CONCEPT_SIMILARITY, 0) / (1 - _MIN_CONCEPT_SIMILARITY)
    return np.asarray(activations, np.float32)


class _Concepts(NamedTuple):
    seed_words: list[str]
    seed_vectors: Vectors  # [seed word, SIZE], of unit length
    offsets: NDArray[np.intp]  # the index of each concept's first seed word


@cache
def _load_concepts() -> _Concepts:
    """Parse `CONCEPTS_PATH`, whose lines have the form `name: seed words`."""
    concepts = [line.split()[1:] for line in CONCEPTS_PATH.read_text(encoding="utf-8").splitlines()]
    seed_words = list(chain.from_iterable(concepts))
    seed_vectors = unit(np.array([word_vector(word) for word in seed_words]))
    return _Concepts(seed_words, seed_vectors, np.cumsum([0, *map(len, concepts[:-1])]))
