"""Measures the FAQ matcher on reworded questions, on near misses, and on prompts from unrelated logs.

python benchmarks/faq.py --split held-out --covid PATH/faq_covid.csv --unrelated PATH/sgd/dev.jsonl.gz
"""

import csv
import statistics
import time
from pathlib import Path

import click

from redraft.conversations.faq import read_faq
from redraft.conversations.reading import read_conversations
from redraft.models.hub import Architecture
from redraft.retrieval.encoder import SentenceEncoder
from redraft.retrieval.faq import FaqMatcher

DATA = Path(__file__).parent / "faq_data"


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def measure(faq: Path, prompts: list[dict[str, str]], unrelated: list[str], encoder: SentenceEncoder | None) -> str:
    matcher = FaqMatcher(read_faq(faq), encoder)
    answers = [row["answer"].strip() for row in read_rows(faq)]
    seconds = []

    def answer(prompt: str) -> str | None:
        start = time.perf_counter()
        found = matcher.match(prompt)
        seconds.append(time.perf_counter() - start)
        return found[0][0].answer if found and found[0][1] >= 0.5 else None

    reworded = [(answer(row["prompt"]), row["rows"].split()) for row in prompts if row["rows"]]
    right = sum(given in [answers[int(row) - 1] for row in rows] for given, rows in reworded)
    silent = sum(given is None for given, _ in reworded)
    near = [answer(row["prompt"]) is None for row in prompts if not row["rows"]]
    far = [answer(prompt) is None for prompt in unrelated]
    return (
        f"| {faq.stem} | {len(answers)} | {right}/{len(reworded)} | {len(reworded) - right - silent} | {silent}"
        f" | {sum(near)}/{len(near)} | {f'{statistics.mean(far):.1%}' if far else ''}"
        f" | {statistics.median(seconds) * 1000:.2f} |"
    )


@click.command()
@click.option("--split", type=click.Choice(["dev", "held-out"]), default="dev")
@click.option("--covid", type=click.Path(exists=True, path_type=Path), help="COVID-QA's faq_covid.csv.")
@click.option("--unrelated", type=click.Path(exists=True, path_type=Path), help="Logs that no FAQ here answers.")
@click.option("--limit", default=2000, help="How many of the unrelated prompts to use, evenly spaced.")
@click.option("--encoder", "name", metavar="NAME", help="A sentence encoder to match with.")
def main(split: str, covid: Path | None, unrelated: Path | None, limit: int, name: str | None) -> None:
    encoder = SentenceEncoder(Architecture.fetch(name, writes=False), name) if name else None
    logs = read_conversations([unrelated] if unrelated else [])
    others = [message.content for logged in logs for message in logged.messages if message.role == "user"]
    others = others[:: max(1, len(others) // limit)][:limit]
    print("| FAQ | rows | right | wrong | abstained | near misses refused | unrelated refused | median ms |")
    print("|---|---|---|---|---|---|---|---|")
    for name, faq in {"covid": covid, "shop": DATA / "shop_faq.csv", "chinese": DATA / "chinese_faq.csv"}.items():
        if faq:
            prompts = [row for row in read_rows(DATA / f"{name}_prompts.csv") if row["split"] == split]
            print(measure(faq, prompts, others, encoder))


if __name__ == "__main__":
    main()
