"""Times `generator=none` builds of a corpus that is repeated, and varied, up to several sizes.

    python benchmarks/scale.py LOGS --work FOLDER [--replies 100000 1000000]

Each copy of a conversation has a customer of its own, other numbers, and other fillers in its messages.
"""

import argparse
import json
import random
import re
from itertools import count
from pathlib import Path

from build import timed

from redraft.conversations.reading import read_conversations
from redraft.conversations.schema import Conversation, Message

OPENERS = ["", "Well, ", "Okay, ", "Right, ", "So, ", "Now, ", "Good, ", "Alright, ", "Hmm, ", "Look, ", "Great, "]
CLOSERS = ["", " Thanks.", " Cheers.", " Okay?", " Just so you know.", " Hope that helps.", " That is all.", " Right?"]
LONG_NUMBER = re.compile(r"(?<![\d:-])\d{3,}(?![\d:-])|(?<=\d{3}-)\d{4}")


def varied(conversation: Conversation, copy: int, rng: random.Random) -> Conversation:
    digits = str.maketrans("123456789", "".join(rng.sample("123456789", 9)))

    def changed(message: Message) -> Message:
        text = LONG_NUMBER.sub(lambda number: number[0].translate(digits), message.content)
        if message.role in ("user", "assistant"):
            text = rng.choice(OPENERS) + text + rng.choice(CLOSERS)
        return message.model_copy(update={"content": text})

    label = f"{conversation.id}-{copy}"
    return conversation.model_copy(
        update={"id": label, "customer": label, "messages": [*map(changed, conversation.messages)]}
    )


def write_corpus(logs: Path, replies: int, path: Path) -> None:
    rng = random.Random(0)
    with path.open("wb") as file:
        for copy in count():
            for conversation in read_conversations([logs]):
                file.write(varied(conversation, copy, rng).to_json() + b"\n")
                replies -= conversation.count_replies()
                if replies <= 0:
                    return


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("logs", type=Path)
parser.add_argument("--work", type=Path, required=True)
parser.add_argument("--replies", type=int, nargs="+", default=[100_000, 1_000_000])
arguments = parser.parse_args()
arguments.work.mkdir(parents=True, exist_ok=True)
for size in arguments.replies:
    if not (corpus := arguments.work / f"{size}.jsonl").exists():
        write_corpus(arguments.logs, size, corpus)
    cost = timed("build", corpus, "--out", arguments.work / f"model-{size}", "generator=none")
    print(json.dumps({"replies": size, **cost._asdict()}), flush=True)
