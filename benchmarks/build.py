"""Times a build, and takes the peak memory of all its processes together. Linux only.

python benchmarks/build.py PATH/sgd/train.jsonl.gz --out MODEL [KEY=VALUE...]
"""

import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    minutes: float
    gigabytes: float


def memory_of(process: psutil.Process) -> int:
    """In proportional bytes, so that pages which processes share count once."""
    total = 0
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += member.memory_full_info().pss
    return total


def timed(*arguments: object) -> Cost:
    """Of one `redraft` command."""
    started, peak = time.perf_counter(), 0
    with psutil.Popen([Path(sys.executable).with_name("redraft"), *map(str, arguments)]) as command:
        while command.poll() is None:
            peak = max(peak, memory_of(command))
            with suppress(psutil.TimeoutExpired):
                command.wait(3)
    if command.returncode:
        sys.exit(command.returncode)
    return Cost(round((time.perf_counter() - started) / 60, 2), round(peak / 1e9, 1))


if __name__ == "__main__":
    print("{} minutes, {} GB".format(*timed("build", *sys.argv[1:])))
