"""Settings of the whole process that matter for speed."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch


@cache
def usable_cores() -> int:
    """Within this process's affinity and its container's quota."""
    import joblib  # slow to import

    return int(joblib.cpu_count())


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Keeps the garbage collector from rescanning a corpus that is not garbage."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000, 50, 100)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Only generators' training has tensors large enough to share out. On small ones, threads wait for each other."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def settle_process() -> None:
    """For a process that has loaded its model and will only answer from now on."""
    torch.set_num_threads(1)
    gc.freeze()
    gc.set_threshold(2000)
