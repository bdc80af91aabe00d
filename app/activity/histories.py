"""Each signed user's recent searches, kept for a moment so that a burst of keystrokes costs one call."""

import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from app.fallback.calls import Calls
from core.cache import BUDGET, Cache
from core.index.shortlist import Shortlist
from engine.refusals import EngineError
from engine.stores.events import EventStore

REFRESH_SECONDS = 1.5  # From this age, a user who is still typing gets the next copy fetched ahead.
EXPIRY_SECONDS = 3.0  # So a deletion reaches every worker within this time.
_BYTES_PER_CHAR = 50
_FUTURE_BYTES = 2_500


@dataclass
class _Copy:
    future: Future[Shortlist]
    asked: float
    successor: "_Copy | None" = None


class Histories:
    """Fetches a history once for a burst of keystrokes, and again before that copy is too old."""

    def __init__(self, calls: Calls, events: EventStore) -> None:
        self._calls, self._events = calls, events
        self._cache: Cache[_Copy | None] = Cache()

    def fetch(self, collection: str, user: str) -> Future[Shortlist]:
        key, now = _key(collection, user), time.monotonic()
        copy = self._cache.get(key)
        if copy and copy.successor and (copy.successor.future.done() or now - copy.asked > EXPIRY_SECONDS):
            copy = self._keep(key, copy.successor)
        if not copy or now - copy.asked > EXPIRY_SECONDS or (copy.future.done() and copy.future.exception()):
            return self._keep(key, self._ask(collection, user, copy)).future
        if not copy.successor and now - copy.asked > REFRESH_SECONDS:
            with suppress(EngineError):
                copy.successor = self._ask(collection, user, copy)
        return copy.future

    def drop(self, collection: str, user: str) -> None:
        self._cache.put(_key(collection, user), None, 0)

    def _keep(self, key: bytes, copy: _Copy) -> _Copy:
        self._cache.put(key, copy, _FUTURE_BYTES)
        return copy

    def _ask(self, collection: str, user: str, known: _Copy | None) -> _Copy:
        is_known = known and known.future.done() and not known.future.exception()
        before = known.future.result() if known and is_known else None
        return _Copy(self._calls.submit(partial(self._read, collection, user, before)), time.monotonic())

    def _read(self, collection: str, user: str, before: Shortlist | None) -> Shortlist:
        """The latest first."""
        searches = self._events.history(collection, user)
        texts, picks = list(searches), list(searches.values())
        # Nearly always nothing has changed, and a Shortlist is dear to make.
        if before and before.texts == texts and before.picks == picks:
            return before
        BUDGET.charge(_BYTES_PER_CHAR * sum(map(len, texts)))
        return Shortlist(texts, picks)


def _key(collection: str, user: str) -> bytes:
    return f"{collection} {user}".encode(errors="replace")
