"""The threads that call the engine for keystrokes. What they cannot do soon, they refuse at once."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from app.fallback.breaker import Breaker
from engine.refusals import EngineError

T = TypeVar("T")

THREADS = 8
MAX_WAITING = 128


class Calls:
    """A small pool of threads with a bounded queue, behind a circuit breaker."""

    def __init__(self, breaker: Breaker, deadline: float) -> None:
        self._breaker, self._deadline = breaker, deadline
        self._threads = ThreadPoolExecutor(THREADS, "foretype-engine")
        self._room = threading.Semaphore(MAX_WAITING)

    def submit(self, call: Callable[[], T]) -> Future[T]:
        self._breaker.admit()
        if not self._room.acquire(blocking=False):
            raise EngineError("Too many calls are waiting for the engine.")
        return self._threads.submit(self._run, call, time.monotonic() + self._deadline)

    def _run(self, call: Callable[[], T], too_late: float) -> T:
        try:
            if time.monotonic() > too_late:
                raise EngineError("Nobody is waiting for this call any more.")
            with self._breaker.watching(EngineError):
                return call()
        finally:
            self._room.release()
