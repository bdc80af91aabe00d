"""One request's dealings with the engine, which all share one deadline."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from time import perf_counter
from typing import Any, TypeVar

from engine.client import EngineError

T = TypeVar("T")


class Pending(Exception):  # noqa: N818 (it is no error)
    """For a caller that cannot block: wait for this future, and then ask again with the same visit."""

    def __init__(self, future: Future[Any], seconds: float) -> None:
        self.future, self.seconds = future, seconds


class Visit:
    layer = "cache"  # the deepest that it took to answer
    degraded = False
    _futures: dict[Hashable, Future[Any]] | None = None

    def __init__(self, *, blocking: bool = True) -> None:
        self.started, self._blocking = perf_counter(), blocking

    def result(self, key: Hashable, start: Callable[[], Future[T]], deadline: float) -> T:
        """Start the call once, however often the request is run."""
        self._futures = self._futures or {}
        if key not in self._futures:
            self._futures[key] = start()
        future: Future[T] = self._futures[key]
        left = self.started + deadline - perf_counter()
        if left > 0 and not (self._blocking or future.done()):
            raise Pending(future, left)
        try:
            return future.result(max(left, 0))
        except TimeoutError:
            raise EngineError("The engine missed the deadline.") from None
