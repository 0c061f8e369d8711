"""Measures how fast logs are read, in each format.

python benchmarks/reading.py PATH/sgd/train.jsonl.gz
"""

import csv
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

import click
import pyarrow as pa
import pyarrow.parquet as pq

from redraft.conversations.reading import read_conversations
from redraft.conversations.schema import Conversation
from redraft.conversations.writing import write_conversations

SHAREGPT_ROLES = {"user": "human", "assistant": "gpt", "tool": "observation", "system": "system"}
START = datetime(2026, 1, 13, tzinfo=UTC)


def as_rows(logs: list[Conversation], wrap: Callable[[str], str] = str) -> Iterator[dict[str, str]]:
    for number, logged in enumerate(logs):
        for turn, message in enumerate(logged.messages):
            sent = START + timedelta(minutes=number, seconds=turn)
            text = message.content if message.role == "tool" else wrap(message.content)
            yield {"conversation": str(number), "role": message.role, "time": sent.isoformat(), "text": text}


def as_email(text: str) -> str:
    return f"<p>{text}</p><p>Kind regards,<br>Sam Lee<br>Support | 555-0100</p><blockquote>{text}</blockquote>"


def write_csv(rows: Iterator[dict[str, str]], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["conversation", "role", "time", "text"])
        writer.writeheader()
        writer.writerows(rows)


def write_formats(logs: list[Conversation], folder: Path) -> None:
    write_conversations(logs, folder / "native.jsonl")
    write_conversations(logs, folder / "native.jsonl.gz")
    chats = [[{"from": SHAREGPT_ROLES[m.role], "value": m.content} for m in logged.messages] for logged in logs]
    (folder / "sharegpt.json").write_text(json.dumps([{"conversations": chat} for chat in chats]))
    write_csv(as_rows(logs), folder / "messages.csv")
    write_csv(as_rows(logs, as_email), folder / "html-emails.csv")
    pq.write_table(pa.Table.from_pylist(list(as_rows(logs))), folder / "messages.parquet")


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--conversations", default=3000, help="How many to write in each format and read back.")
def main(data: Path, conversations: int) -> None:
    print("| file | messages | messages a second of CPU |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        write_formats(list(islice(read_conversations([data]), conversations)), Path(folder))
        for path in sorted(Path(folder).iterdir()):
            start = time.process_time()
            messages = sum(len(conversation.messages) for conversation in read_conversations([path]))
            print(f"| {path.name} | {messages:,} | {round(messages / (time.process_time() - start), -3):,.0f} |")


if __name__ == "__main__":
    main()
