"""The engine's answers to public questions, cached in this process and perhaps in Redis.

Keys name the version, which never changes, so an answer is never stale and needs no refreshing.
"""

import hashlib
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec

from app.fallback.breaker import Breaker
from app.fallback.calls import Calls
from core.cache import Cache
from core.errors import ForetypeError, missing_extra
from suggest.questions import Option, Question

REDIS_SECONDS = 3600  # Each hit starts it again, so a hot key never expires.
REDIS_TIMEOUT = 0.03
_FORMAT = 3
_FUTURE_BYTES = 1_500
_OPTION_BYTES = 450

Answers = list[list[Option]]


class RedisCache:
    """The answers that nodes share. Any trouble with Redis reads as a miss."""

    def __init__(self, url: str) -> None:
        with missing_extra("redis"):
            from redis import Redis, RedisError
            from redis.backoff import NoBackoff
            from redis.retry import Retry
        timeouts: dict[str, Any] = {"socket_timeout": REDIS_TIMEOUT, "socket_connect_timeout": REDIS_TIMEOUT}
        try:
            self._redis = Redis.from_url(url, retry=Retry(NoBackoff(), 0), **timeouts)
        except ValueError:
            raise ForetypeError("FORETYPE_REDIS_URL must be like redis://host:6379/0.") from None
        self._breaker, self._errors = Breaker("Calls to Redis"), (RedisError, ValueError, TypeError)

    def fetch(self, key: bytes, ask: Callable[[], Answers]) -> Answers:
        name = f"foretype:{_FORMAT}:{key.hex()}"
        reachable = False
        with suppress(ForetypeError, *self._errors):
            self._breaker.admit()
            with self._breaker.watching(*self._errors):
                stored: Any = self._redis.getex(name, ex=REDIS_SECONDS)
            reachable = True
            if stored:
                return msgspec.json.decode(stored, type=Answers)
        answers = ask()
        if reachable:
            with suppress(*self._errors):
                self._redis.set(name, msgspec.json.encode(answers), ex=REDIS_SECONDS)
        return answers


class AnswerCache:
    """Remembers the engine's answers. Concurrent misses on one key share a single call."""

    def __init__(self, calls: Calls, redis: RedisCache | None) -> None:
        self._calls, self._redis = calls, redis
        # It holds futures, so that all who miss on one key wait for one call.
        self._cache: Cache[Future[Answers]] = Cache()
        self._lock = threading.Lock()

    def fetch(self, index: str, questions: Sequence[Question], ask: Callable[[], Answers]) -> Future[Answers]:
        key = hashlib.sha256(msgspec.json.encode([index, questions])).digest()
        with self._lock:
            future = self._cache.get(key)
            if future is None or (future.done() and future.exception()):
                future = self._calls.submit(partial(self._redis.fetch, key, ask) if self._redis else ask)
                self._cache.put(key, future, _FUTURE_BYTES)
                future.add_done_callback(partial(self._weigh, key))
            return future

    def _weigh(self, key: bytes, future: Future[Answers]) -> None:
        if not future.exception():
            size = sum(_OPTION_BYTES + len(str(option)) for some in future.result() for option in some)
            self._cache.put(key, future, _FUTURE_BYTES + size)
