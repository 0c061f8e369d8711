"""Checks that replies keep to a profile.

    python benchmarks/consistency.py MODEL PROBES DATA

PROBES are prompts with a `profile` and the value to `expect`. DATA gives other messages, which are asked alone.
"""

import argparse
import json
from pathlib import Path

import redraft
from redraft.conversations.reading import read_conversations
from redraft.evaluation.cases import sample_cases
from redraft.process import settle_process

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("model")
parser.add_argument("probes", type=Path)
parser.add_argument("data")
arguments = parser.parse_args()

model = redraft.load(arguments.model)
settle_process()
probes = [json.loads(line) for line in arguments.probes.read_text(encoding="utf-8").splitlines()]
stated = [
    {value for value in probe["profile"].values() if value in (answer.reply or "")}
    for probe, answer in zip(probes, model.reply_all(probes), strict=True)
]
right = sum(probe["expect"] in values for probe, values in zip(probes, stated, strict=True))
wrong = sum(bool(values - {probe["expect"]}) for probe, values in zip(probes, stated, strict=True))
print(f"Of {len(probes)} probes, {right} get the expected value and {wrong} another.")

profile = probes[0]["profile"]
messages = [case.prompt.messages[-1] for case in sample_cases(read_conversations([arguments.data]), 500).cases]
answers = model.reply_all({"profile": profile, "messages": [message]} for message in messages)
using = [
    (message.content, answer.reply)
    for message, answer in zip(messages, answers, strict=True)
    if any(value in (answer.reply or "") for value in profile.values())
]
print(f"Of {len(messages)} other messages, {len(using)} get a value:", *using, sep="\n")
