"""How much two texts share."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from math import log


def f1(a: Sequence[str], b: Sequence[str], weight: Callable[[str], float] = lambda word: 1.0) -> float:
    """Twice the weight of the shared words, counting repeats, over the weight of both."""
    remaining, shared = Counter(b), 0.0
    for word in a:
        if remaining.get(word):
            remaining[word] -= 1
            shared += weight(word)
    return 2 * shared / (sum(map(weight, a)) + sum(map(weight, b))) if shared else 0.0


def set_f1(a: Set[Hashable], b: Set[Hashable]) -> float:
    return 2 * len(a & b) / (len(a) + len(b) or 1)


def jaccard(a: Set[Hashable], b: Set[Hashable]) -> float:
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared or 1)


def idf_of(texts: Sequence[Sequence[str]]) -> Callable[[str], float]:
    counts = Counter(word for text in texts for word in set(text))
    return lambda word: log((len(texts) + 1) / (counts[word] + 1))


def distinct(texts: Iterable[Sequence[str]], order: int) -> float:
    """Distinct n-grams, as a share of all."""
    grams = [gram for text in texts for gram in zip(*(text[start:] for start in range(order)), strict=False)]
    return len(set(grams)) / max(len(grams), 1)
