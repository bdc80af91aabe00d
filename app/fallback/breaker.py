"""A circuit breaker: after a few failures in a row, calls fail at once, but for one trial a second."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from engine.refusals import EngineError

FAILURES = 3
TRIAL_SECONDS = 1.0

log = logging.getLogger("foretype")


class Breaker:
    """Guards one kind of call."""

    def __init__(self, name: str, on_failure: Callable[[], None] = lambda: None) -> None:
        self._name, self._on_failure = name, on_failure
        self._failures, self._trial_at = 0, 0.0

    def admit(self) -> None:
        if self._failures >= FAILURES:
            if time.monotonic() < self._trial_at:
                raise EngineError(f"{self._name} are failing.")
            self._trial_at = time.monotonic() + TRIAL_SECONDS

    @contextmanager
    def watching(self, *errors: type[Exception]) -> Iterator[None]:
        try:
            yield
        except errors as error:
            if getattr(error, "status", None) == 404:  # One lost index must not cut off the others.
                raise
            self._on_failure()
            self._failures += 1
            if self._failures == FAILURES:
                self._trial_at = time.monotonic() + TRIAL_SECONDS
                log.warning("%s are failing", self._name)  # not the error, which may quote typed text
            raise
        if self._failures >= FAILURES:
            log.info("%s work again", self._name)
        self._failures = 0
