"""Progress on standard error: bars on a terminal, and elsewhere a line for each step that takes long."""

import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from threading import RLock
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress, TextColumn

T = TypeVar("T")

_WORTH_A_LINE = 5.0  # seconds

console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)

_bars = Progress(
    *Progress.get_default_columns(),
    TextColumn("{task.fields[note]}"),
    console=console,
    transient=True,
    disable=not console.is_terminal,
    redirect_stdout=False,
)
_changing = RLock()  # members that train side by side each have a bar


@contextmanager
def meter(description: str, *, bounded: bool = True) -> Iterator[Callable[[float, str], None]]:
    """Gives a function to call with the share done and a note."""
    started = time.monotonic()
    with _changing:
        task = _bars.add_task(description, total=1 if bounded else None, note="")
        _bars.start()
    try:
        yield lambda share, note: _bars.update(task, completed=share, note=note)
    finally:
        with _changing:
            _bars.remove_task(task)
            if not _bars.tasks:
                _bars.stop()
    if (seconds := time.monotonic() - started) > _WORTH_A_LINE:
        console.print(f"{description}: {seconds:.0f} s")


def track(items: Iterable[T], description: str) -> Iterator[T]:
    total = len(items) if isinstance(items, Sized) else 0
    with meter(description, bounded=bool(total)) as show:
        for done, item in enumerate(items):
            if done % (total // 200 + 1 if total else 500) == 0:
                show(done / total if total else 0, "" if total else f"{done:,}")
            yield item
