"""Prints a model's answer to each prompt of a file, with its source. Usage: show_replies.py MODEL PROMPTS"""

import json
import sys
from pathlib import Path

import redraft
from redraft_cli.answers import describe_answer

model = redraft.load(sys.argv[1])
for line in Path(sys.argv[2]).read_text(encoding="utf-8").splitlines():
    prompt = json.loads(line)
    print()
    for message in prompt["messages"]:
        print(f"{message['role']}> {message['content']}")
    print(describe_answer(model.reply(prompt)))
print()
