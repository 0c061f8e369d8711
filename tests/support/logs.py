"""Short ways to write conversations."""

import json
import socket
import subprocess
import sys
from pathlib import Path

from redraft.conversations.schema import parse_conversation

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "examples" / "shop.jsonl"
PROMPTS = ROOT / "examples" / "prompts.jsonl"
REDRAFT = str(Path(sys.executable).with_name("redraft"))
TINY_EDITOR = ["generator.editor.embedding=32", "generator.editor.hidden=48", "generator.editor.edit_size=8"]


def talk(*turns, **fields):
    """Strings alternate between customer and agent; anything else is a tool's result."""
    messages, role = [], "user"
    for turn in turns:
        if isinstance(turn, str):
            messages.append({"role": role, "content": turn})
            role = "assistant" if role == "user" else "user"
        else:
            messages.append({"role": "tool", "content": json.dumps(turn)})
    return {"messages": messages, **fields}


def parsed(*turns, **fields):
    return parse_conversation(talk(*turns, **fields))


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def write_lines(path, conversations):
    path.write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in conversations), encoding="utf-8")
    return path


def run(*arguments, **options):
    return subprocess.run([REDRAFT, *map(str, arguments)], capture_output=True, text=True, timeout=240, **options)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
