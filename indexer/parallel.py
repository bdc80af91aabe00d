"""Using every core for the steps of a build that run in Python."""

import gc
import os
import pickle
import signal
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from multiprocessing import active_children, get_context, parent_process
from pathlib import Path
from typing import Any, TypeVar

from core.cores import usable_cores

T = TypeVar("T")
R = TypeVar("R")

_FEW_BATCHES = 3  # Up to this many take less time than starting a process.


class ProcessPool:
    """One process for each core. They start only when there is work enough for them."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._processes = folder, usable_cores()
        self._pool: ProcessPoolExecutor | None = None

    def map(self, function: Callable[[T], R], work: Iterable[T]) -> Iterator[R]:
        """In order. Unlike `Executor.map`, it reads only a little ahead, so memory does not grow with the work."""
        work = iter(work)
        first = list(islice(work, _FEW_BATCHES + 1))
        if len(first) <= _FEW_BATCHES or self._processes == 1:
            yield from map(function, chain(first, work))
            return
        # Not forked, since DuckDB and the build lock have threads.
        self._pool = self._pool or ProcessPoolExecutor(self._processes, get_context("spawn"), _prepare)
        running: deque[Future[Path]] = deque()
        for batch in chain(first, work):
            running.append(self._pool.submit(_into_file, function, batch, self._folder / uuid.uuid4().hex))
            if len(running) > 2 * self._processes:
                yield _from_file(running.popleft().result())
        while running:
            yield _from_file(running.popleft().result())

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
            # If memory ran out as one was started, the pool does not know it, and Python would wait for it for ever.
            for process in active_children():
                process.kill()


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    items = iter(items)
    return iter(lambda: list(islice(items, size)), [])


def in_background(work: Callable[[], R]) -> Future[R]:
    """Not in an executor's thread, which Python would wait for after Ctrl-C."""
    future: Future[R] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _into_file(function: Callable[[T], R], batch: T, path: Path) -> Path:
    """If a process died while it sent a large result through the pool's pipe, the pool would wait for ever."""
    path.write_bytes(pickle.dumps(function(batch)))
    return path


def _from_file(path: Path) -> Any:
    result = pickle.loads(path.read_bytes())
    path.unlink()
    return result


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the build itself to handle.
    gc.set_threshold(100_000)
    threading.Thread(target=_end_with_the_build, daemon=True).start()


def _end_with_the_build() -> None:
    """Exit when the parent dies, since a killed build cannot shut its pool down."""
    if build := parent_process():
        build.join()
        os._exit(1)
