"""An evaluation's metrics, in groups small enough to read."""

from collections.abc import Iterator

from redraft.evaluation.evaluate import Evaluation

_GROUPS = {
    "Word overlap": ("f1", "content_f1", "bleu1", "bleu2", "bleu3", "bleu4"),
    "ROUGE and embeddings": (
        "rouge1",
        "rouge2",
        "rouge_l",
        "embedding_average",
        "embedding_extrema",
        "embedding_greedy",
    ),
    "Exactness": ("response_accuracy", "dialogue_accuracy", "entity_f1_per_response", "entity_f1_micro", "activity_f1"),
    "Variety": ("distinct1", "distinct2", "originality", "copied"),
    "Likelihood, choice and speed": ("perplexity", "hits_at_1", "wins", "latency_ms"),
}


def metric_groups(result: Evaluation) -> Iterator[tuple[str, list[str]]]:
    """Each group's title, and those of its metrics that apply to some row."""
    for title, names in _GROUPS.items():
        yield title, [name for name in names if any(getattr(row, name) is not None for row in result.rows.values())]


def notes(result: Evaluation) -> Iterator[str]:
    quality = "" if result.f1_answered is None else f", with an f1 of {result.f1_answered}"
    yield f"It answers {result.answered}% of {result.turns:,} turns{quality}."
    if result.memory_hits_at_1 is not None:
        yield f"The profile memory's hits@1 is {result.memory_hits_at_1}%."
    for name, bound in result.bounds.items():
        yield (
            f"The {name}'s perplexity is at most {bound.perplexity}, against {bound.language_model_perplexity} for its "
            f"plain language model; {bound.with_neighbours}% of the replies have a neighbour."
        )
