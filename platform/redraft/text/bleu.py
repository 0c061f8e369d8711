"""Corpus BLEU from counts that add up over sentences, so that a corpus can be resampled or changed cheaply."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU

_ORDERS = 4
_COUNTER = BLEU(tokenize="none", smooth_method="none", effective_order=True, force=True)


def bleu_statistics(hypothesis: Sequence[str], reference: Sequence[str]) -> NDArray[np.float64]:
    """Matching n-grams by order, all n-grams by order, and the two lengths."""
    score = _COUNTER.sentence_score(" ".join(hypothesis), [" ".join(reference)])
    return np.array([*score.counts, *score.totals, score.sys_len, score.ref_len], np.float64)


def bleu(statistics: NDArray[np.float64], order: int = _ORDERS, *, smooth: bool = False) -> float:
    """A percentage, from summed statistics."""
    *counts, length, reference_length = map(int, statistics)
    matching, total = counts[:order], counts[_ORDERS : _ORDERS + order]
    method = "exp" if smooth else "none"
    return float(BLEU.compute_bleu(matching, total, length, reference_length, method, max_ngram_order=order).score)
