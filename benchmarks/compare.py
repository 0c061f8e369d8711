"""Runs Redraft beside other systems, on the same prompts, with one thread each.

python benchmarks/compare.py PATH/sgd/train.jsonl.gz PATH/sgd/dev.jsonl.gz --work FOLDER

The peers install into FOLDER/venv. A system that has a result in FOLDER is not run again.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import fmean, median

import click
from build import timed

from redraft.conversations.reading import read_conversations
from redraft.conversations.schema import Conversation
from redraft.evaluation.cases import Sample, sample_cases
from redraft.evaluation.embeddings import train_vectors
from redraft.evaluation.scoring import Output, Scorer, TermLists
from redraft.text.patterns import find_values
from redraft.text.tokens import words

PEERS = Path(__file__).with_name("peers")
TITLES = {
    "redraft": "Redraft",
    "bm25": "BM25 (bm25s)",
    "minilm": "MiniLM, nearest message",
    "chatterbot": "ChatterBot",
    "smollm": "SmolLM2-135M, given BM25's three",
}


def as_text(prompt: Conversation) -> dict[str, str]:
    spoken = [message.content for message in prompt.messages if message.role in ("user", "assistant")] or [""]
    results = [message.content for message in prompt.messages if message.role == "tool"]
    facts = results[-1] if results else json.dumps(prompt.facts)
    return {"message": spoken[-1], "context": " ".join([*spoken[-3:], spoken[-1]]), "facts": facts}


def write_inputs(train: str, sample: Sample, work: Path) -> None:
    pairs = [
        as_text(logged.prompt_before(position)) | {"facts": "", "reply": logged.messages[position].content}
        for logged in read_conversations([train])
        for position in logged.reply_positions()
    ]
    prompts = [as_text(case.prompt) | {"conversation": json.loads(case.prompt.to_json())} for case in sample.cases]
    for name, rows in (("pairs", pairs), ("prompts", prompts)):
        (work / f"{name}.json").write_text(json.dumps(rows))


def peers_python(work: Path) -> Path:
    if not (python := work / "venv" / "bin" / "python").exists():
        subprocess.run([sys.executable, "-m", "venv", work / "venv"], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", PEERS / "requirements.txt"], check=True)
        subprocess.run([python, "-m", "spacy", "download", "en_core_web_sm"], check=True)  # ChatterBot's tagger
    return python


def run(name: str, train: str, work: Path) -> None:
    if name == "redraft" and not (work / "build.json").exists():
        cost = timed("build", train, "--out", work / "model")
        (work / "build.json").write_text(json.dumps({"model": str(work / "model"), **cost._asdict()}))
    python = sys.executable if name == "redraft" else peers_python(work)
    subprocess.run([python, PEERS / "run.py", name, work], check=True, env=os.environ | {"OMP_NUM_THREADS": "1"})


def is_foreign(reply: str, prompt: Conversation) -> bool:
    """Whether it states a time, a date, an amount, an id, a phone number or an address that its conversation lacks."""
    text = "\n".join([*(message.content for message in prompt.messages), json.dumps(prompt.facts)])
    held = {span.value.key for span in find_values(text)}
    stated = (span.value for span in find_values(reply) if span.value.kind != "number")
    return any(value.key not in held and value.text.lower() not in text.lower() for value in stated)


@click.command()
@click.argument("train")
@click.argument("dev")
@click.option("--work", type=click.Path(path_type=Path), required=True)
@click.option("--prompts", default=200, show_default=True)
@click.option("--only", type=click.Choice(list(TITLES)), multiple=True)
def main(train: str, dev: str, work: Path, prompts: int, only: tuple[str, ...]) -> None:
    sample = sample_cases(read_conversations([dev]), prompts)
    work.mkdir(parents=True, exist_ok=True)
    if not (work / "prompts.json").exists():
        write_inputs(train, sample, work)
    scorer = Scorer(sample, (), train_vectors([words(case.logged) for case in sample.cases]), TermLists())
    lines = ["| | f1 | content_f1 | bleu4 | foreign | median ms | build minutes | GB |", "|---" * 8 + "|"]
    for name in only or TITLES:
        if not (work / f"{name}.json").exists():
            run(name, train, work)
        result = json.loads((work / f"{name}.json").read_text())
        minutes = json.loads((work / "build.json").read_text())["minutes"] if name == "redraft" else result["minutes"]
        scores = scorer.scores(list(map(Output, result["replies"])), {})
        foreign = 100 * fmean(map(is_foreign, result["replies"], (case.prompt for case in sample.cases)))
        figures = scores.f1, scores.content_f1, scores.bleu4, foreign, median(result["milliseconds"]), minutes
        lines.append(f"| {TITLES[name]} | {' | '.join(f'{one:,.1f}' for one in (*figures, result['gigabytes']))} |")
    click.echo("\n".join(lines))


if __name__ == "__main__":
    main()
