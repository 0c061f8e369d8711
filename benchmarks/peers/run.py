"""Builds and times one system, in whichever environment has it:  run.py SYSTEM WORK"""

import json
import sys
import time
from pathlib import Path

import psutil
import systems


def main(name: str, work: Path) -> None:
    pairs = [] if name == "redraft" else json.loads((work / "pairs.json").read_text())
    started = time.perf_counter()
    answer = getattr(systems, name)(pairs, work)
    result = {"minutes": (time.perf_counter() - started) / 60, "replies": [], "milliseconds": []}
    for prompt in json.loads((work / "prompts.json").read_text()):
        started = time.perf_counter()
        result["replies"].append(answer(prompt))
        result["milliseconds"].append(1000 * (time.perf_counter() - started))
    result["gigabytes"] = psutil.Process().memory_info().rss / 1e9
    (work / f"{name}.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
