"""What a worker needs to call the engine. Nothing here survives a fork."""

from collections.abc import Callable

from app.activity.histories import Histories
from app.fallback.answer_cache import AnswerCache, RedisCache
from app.fallback.breaker import Breaker
from app.fallback.calls import Calls
from core.settings import Settings
from engine.client import Engine
from engine.stores.events import EventStore

EVENT_SECONDS = 3.0


class Backend:
    """A worker's connections to the engine, each use with its own threads and circuit breaker."""

    def __init__(
        self, settings: Settings, engine: Engine, on_error: Callable[[], None] = lambda: None
    ) -> None:
        self.settings, self.engine = settings, engine
        self.events = EventStore(engine, EVENT_SECONDS)
        deadline, redis = settings.deadline_seconds, settings.redis_url
        # Each use has its own breaker, so that trouble with the events index leaves the keystrokes alone.
        self.calls = Calls(Breaker("Calls for suggestions", on_error), deadline)
        self.answer_cache = AnswerCache(self.calls, RedisCache(redis.get_secret_value()) if redis else None)
        self.histories = Histories(
            Calls(Breaker("Calls for history", on_error), deadline), EventStore(engine, deadline)
        )
        self.writes = Breaker("Writes of events", on_error)
