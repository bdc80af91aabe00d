"""Taking events in, and deleting history. Either is done when it returns, or it raises."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from app.backend import Backend
from app.counters import NODE, Counters
from app.http import Problem
from app.live.collections import LiveCollections
from core.events import Event, Sighting
from core.tokens import Caller
from engine.refusals import EngineError


class Intake:
    """One worker's door for events, with its rate limit."""

    def __init__(self, backend: Backend, live: LiveCollections, counters: Counters) -> None:
        self._backend, self._live, self._counters = backend, live, counters
        self._minute, self._sent = 0, Counter[tuple[str, str, str]]()

    def store(self, name: str, events: Sequence[Event], caller: Caller | None, address: str) -> None:
        private, user = self._is_private(name, caller), caller.user if caller else address
        with self._writing(name, user, len(events), "events"):
            now = self._backend.events.now()
            # A millisecond apart, so that a batch keeps its order.
            sightings = [
                Sighting(event, "signed" if caller else "address", user, now + place / 1000)
                for place, event in enumerate(events)
            ]
            stored = self._backend.events.store(name, sightings, private=private)
        for sighting in stored:
            if sighting.event.type != "empty":
                self._counters.add(name, sighting.event.type)

    def forget(self, name: str, caller: Caller, query: str | None) -> None:
        self._live.get(name)
        with self._writing(name, caller.user, 1, "deletions"):
            self._backend.events.forget([caller.user], name, query)
        self._backend.histories.drop(name, caller.user)

    def _is_private(self, name: str, caller: Caller | None) -> bool:
        """A collection that is declared here takes events before its first build, which may need them."""
        declared = self._backend.settings.collections.get(name)
        if declared and name not in self._live.collections and declared.learns_alone:
            return False
        collection = self._live.get(name)
        if not caller:
            collection.require_public()
        return collection.overlays.private_searches

    @contextmanager
    def _writing(self, name: str, who: str, cost: int, kind: str) -> Iterator[None]:
        """Each kind has a quota of its own, so that whoever has sent many events can still delete them."""
        if (minute := int(time.monotonic() // 60)) != self._minute:
            self._minute, self._sent = minute, Counter()
        self._sent[name, who, kind] += cost
        if self._sent[name, who, kind] > (limit := self._backend.settings.events_per_minute):
            self._counters.add(NODE, "refused", cost)
            raise Problem(429, f"Over {limit:,} {kind} in a minute from one caller.", retry_after=60)
        try:
            self._backend.writes.admit()
            with self._backend.writes.watching(EngineError):
                yield
        except EngineError:
            self._counters.add(NODE, "refused", cost)
            raise Problem(503, "The engine did not confirm it. Try again.", retry_after=2) from None
