"""Measures how well confidence is calibrated, and whether a model abstains on a service that it never saw.

python benchmarks/confidence.py calibration MODEL PATH/sgd/dev.jsonl.gz
python benchmarks/confidence.py unseen PATH/sgd/train.jsonl.gz PATH/sgd/dev.jsonl.gz --field number_of_beds
"""

import tempfile
from pathlib import Path
from statistics import fmean

import click
import numpy as np
from sklearn.metrics import roc_auc_score

import redraft
from redraft.batching import batches
from redraft.conversations.reading import read_conversations
from redraft.conversations.schema import Conversation
from redraft.evaluation.cases import sample_cases
from redraft.ranking.grading import Grader
from redraft.slots.records import read_result
from redraft_cli.loading import load_model

BINS = 10


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("location")
@click.argument("data")
@click.option("--limit", default=2000, show_default=True)
def calibration(location: str, data: str, limit: int) -> None:
    model, outcomes = load_model(location, []), []
    directory = model.directory
    for cases in batches(sample_cases(read_conversations([data]), limit).cases):
        batch = model.retriever([case.prompt for case in cases])
        for case, retrieved, ranked in zip(cases, batch, model.reranker.rank(batch, model.draft(batch)), strict=True):
            if retrieved.found and ranked:
                grade = Grader(case.logged, retrieved.found.scene, directory.rules.lexicon, directory.statistics)
                is_close = grade(ranked[0].candidate).is_close(directory.config.rank.close_f1)
                outcomes.append((model.reranker.answer(retrieved, ranked).confidence, is_close))
    confidences, closes = np.array(outcomes).T
    gaps = np.bincount(np.minimum(confidences * BINS, BINS - 1).astype(int), confidences - closes)
    click.echo(
        f"Calibration error {np.abs(gaps).sum() / len(closes):.3f}, AUC {roc_auc_score(closes, confidences):.3f}"
    )


def fields_of(conversation: Conversation) -> list[list[str]]:
    results = (read_result(message.content) for message in conversation.messages if message.role == "tool")
    return [result.fields for result in results if result.fields]


@main.command()
@click.argument("train")
@click.argument("dev")
@click.option("--field", "fields", multiple=True, required=True, help="One that only a service's tools return.")
def unseen(train: str, dev: str, fields: tuple[str, ...]) -> None:
    """A conversation opens with the service whose tool answers first."""
    with tempfile.TemporaryDirectory() as folder:
        kept = (
            one for one in read_conversations([train]) if all(set(fields).isdisjoint(own) for own in fields_of(one))
        )
        (logs := Path(folder, "logs.jsonl")).write_bytes(b"\n".join(one.to_json() for one in kept))
        redraft.build(logs, Path(folder, "model"), ["generator=none"])
        model, openings = redraft.load(Path(folder, "model")), dict[str, list[Conversation]]()
    for logged in read_conversations([dev]):
        for first in fields_of(logged)[:1]:
            service = next((field for field in fields if field in first), "the others")
            openings.setdefault(service, []).append(logged.prompt_before(next(logged.reply_positions())))
    for service, prompts in openings.items():
        answered = fmean(answer.reply is not None for answer in model.reply_all(prompts))
        click.echo(f"{service}: answers {answered:.0%} of {len(prompts)} openings")


if __name__ == "__main__":
    main()
