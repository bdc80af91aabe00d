"""Progress bars on a terminal, and a plain line for each step anywhere else."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

T = TypeVar("T")

_TICK = 10_000


class Steps:
    """Shows the steps of a long command as they run."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self.bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.fields[done]}"),
            TimeElapsedColumn(),
            console=console,
            disable=not console.is_terminal,
        )

    def note(self, text: str) -> None:
        self._console.print(text, markup=False, highlight=False)

    @contextmanager
    def step(self, description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
        """Yields a function to call with each amount of work done."""
        task = self.bars.add_task(description, total=total, done="")
        started, done = time.monotonic(), 0

        def advance(amount: int) -> None:
            nonlocal done
            done += amount
            self.bars.update(task, completed=done, done=f"{done:,}")

        yield advance
        self.bars.update(task, total=1, completed=1)
        if not self._console.is_terminal:
            self.note(f"{description}: {time.monotonic() - started:.1f} s")


def counted(items: Iterable[T], advance: Callable[[int], None]) -> Iterator[T]:
    number = 0
    for number, item in enumerate(items, 1):
        if not number % _TICK:
            advance(_TICK)
        yield item
    advance(number % _TICK)
