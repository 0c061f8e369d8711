"""Measures the escalation detector on the held-out sets, and its firing rate on the customer messages of logs.

python benchmarks/escalation.py [--show-messages] [PATH/dev.jsonl.gz ...]
"""

import json
from collections import Counter
from pathlib import Path

import click

from redraft.conversations.reading import read_conversations
from redraft.policy.escalation import EscalationDetector

DATA_DIRECTORY = Path(__file__).parent / "escalation_data"


def read_messages_by_topic(directory_name: str) -> dict[str, list[str]]:
    paths = sorted((DATA_DIRECTORY / directory_name).glob("*.txt"))
    return {path.stem: path.read_text("utf-8").splitlines() for path in paths}


def report_held_out(detector: EscalationDetector, directory_name: str, show_messages: bool) -> None:
    for topic, messages in read_messages_by_topic(directory_name).items():
        predictions = [detector.find_topic(message) or "none" for message in messages]
        escalated_count = len(messages) - predictions.count("none")
        click.echo(
            f"{directory_name} {topic}: {escalated_count}/{len(messages)} escalated, "
            f"{predictions.count(topic)} labelled {topic}"
        )
        for message, prediction in zip(messages, predictions, strict=True):
            if show_messages and prediction != topic:
                click.echo(f"  {prediction}: {message}")


def report_firing_rate(detector: EscalationDetector, path: str, show_messages: bool) -> None:
    conversations = read_conversations([path])
    messages = [message.content for item in conversations for message in item.messages if message.role == "user"]
    escalations = [(topic, message) for message in messages if (topic := detector.find_topic(message))]
    topic_counts = json.dumps(Counter(topic for topic, _ in escalations))
    click.echo(f"{path}: {len(escalations)}/{len(messages)} ({len(escalations) / len(messages):.2%}) {topic_counts}")
    for topic, message in sorted(escalations) if show_messages else ():
        click.echo(f"  {topic}: {message!r}")


@click.command(help=__doc__)
@click.argument("paths", nargs=-1)
@click.option("--show-messages", is_flag=True, help="Print misclassified held-out messages and escalated log messages.")
def main(paths: tuple[str, ...], show_messages: bool) -> None:
    detector = EscalationDetector({})
    report_held_out(detector, "held_out", show_messages)
    report_held_out(detector, "held_out_chinese", show_messages)
    report_held_out(EscalationDetector(read_messages_by_topic("team_examples")), "team_held_out", show_messages)
    for path in paths:
        report_firing_rate(detector, path, show_messages)


if __name__ == "__main__":
    main()
