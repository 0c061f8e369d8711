"""Times replies through Python and the command line.

python benchmarks/speed.py MODEL PATH/sgd/dev.jsonl.gz [KEY=VALUE...]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from redraft.conversations.reading import read_conversations
from redraft.conversations.schema import Conversation, Message
from redraft.evaluation.cases import sample_cases
from redraft_cli.loading import load_model

REDRAFT = str(Path(sys.executable).with_name("redraft"))
PROMPTS = 300  # for each measurement, and none is used twice in a process


def seconds(action: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def report_latency(label: str, ask: Callable[[Conversation], object], prompts: Sequence[Conversation]) -> None:
    times = sorted(1000 * seconds(ask, prompt) for prompt in prompts)
    click.echo(f"{label}: median {statistics.median(times):.1f} ms, 95% {times[int(0.95 * len(times))]:.0f} ms")


def emails(prompts: Sequence[Conversation]) -> list[Conversation]:
    """Prompts whose one message is 5,000 words long."""
    words = " ".join(m.content for prompt in prompts for m in prompt.messages if m.role == "user").split()
    texts = [" ".join(words[start : start + 5000]) for start in range(0, min(len(words) - 5000, 50_000), 5000)]
    return [Conversation(messages=[Message(role="user", content=text)]) for text in texts]


def time_python(model: str, overrides: Sequence[str], prompts: list[Conversation]) -> None:
    loaded = load_model(model, overrides)
    report_latency("Python, one at a time", loaded.reply, prompts[:PROMPTS])
    report_latency("Python, 5,000 words", loaded.reply, emails(prompts))
    rest = prompts[PROMPTS : PROMPTS + 700]
    click.echo(f"Python, in batches: {len(rest) / seconds(loaded.reply_all, rest):.0f} a second")


def time_command(model: str, overrides: Sequence[str], prompts: list[Conversation]) -> None:
    def reply(batch: list[Conversation]) -> None:
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(b"\n".join(prompt.to_json() for prompt in batch))
            subprocess.run([REDRAFT, "reply", model, file.name, *overrides], check=True, stdout=subprocess.DEVNULL)

    first, whole = seconds(reply, prompts[:1]), seconds(reply, prompts)
    click.echo(f"redraft reply: the first answer in {first:.1f} s, then {len(prompts) / (whole - first):.0f} a second")


@click.command()
@click.argument("model")
@click.argument("data")
@click.argument("overrides", nargs=-1)
def main(model: str, data: str, overrides: tuple[str, ...]) -> None:
    prompts = [case.prompt for case in sample_cases(read_conversations([data]), PROMPTS + 2700).cases]
    for measure in (time_command, time_python):
        measure(model, overrides, prompts)


if __name__ == "__main__":
    main()
