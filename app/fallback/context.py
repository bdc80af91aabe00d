"""One request's dealings with the engine, which all share one deadline."""

import asyncio
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextlib import suppress
from time import perf_counter
from typing import Any, TypeVar

from engine.refusals import EngineError

T = TypeVar("T")


class Pending(Exception):  # noqa: N818 (it is no error)
    """For a caller that cannot block: wait for this, and then ask again with the same context."""

    def __init__(self, future: Future[Any], seconds: float) -> None:
        self._future, self._seconds = future, seconds

    async def wait(self) -> None:
        """Not `wrap_future`, which on a timeout would cancel a call that other requests share."""
        loop, done = asyncio.get_running_loop(), asyncio.Event()
        self._future.add_done_callback(lambda _: loop.call_soon_threadsafe(done.set))
        with suppress(TimeoutError):
            async with asyncio.timeout(self._seconds):
                await done.wait()


class RequestContext:
    """What one request has started and found out. It is kept while the request waits for the engine."""

    layer = "cache"  # the deepest that it took to answer
    degraded = False
    _futures: dict[Hashable, Future[Any]] | None = None

    def __init__(self, *, blocking: bool = True) -> None:
        self.started, self._blocking = perf_counter(), blocking

    def start(self, key: Hashable, call: Callable[[], Future[T]]) -> Future[T]:
        """Start the call once, however often the request is run."""
        self._futures = self._futures or {}
        if key not in self._futures:
            try:
                self._futures[key] = call()
            except EngineError as refusal:
                self._futures[key] = Future()
                self._futures[key].set_exception(refusal)
        return self._futures[key]

    def wait(self, future: Future[T], deadline: float) -> T:
        left = self.started + deadline - perf_counter()
        if left > 0 and not (self._blocking or future.done()):
            raise Pending(future, left)
        try:
            return future.result(max(left, 0))
        except TimeoutError:
            raise EngineError("The engine missed the deadline.") from None
