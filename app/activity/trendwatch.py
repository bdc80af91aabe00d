"""One worker among all the nodes holds a lock, finds the trends for everyone, and expires old events."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from math import exp
from typing import NoReturn

from app.backend import Backend
from app.live.collection import Collection
from app.live.collections import LiveCollections
from core.safety.junk import is_junk
from core.trends import MAX_TRENDS, Trends, spikes
from engine.refusals import EngineError
from engine.stores.activity import candidates, trends_id
from engine.stores.events import EventStore
from engine.stores.lock import Lock, LockedError
from engine.stores.retention import Retention
from engine.stores.state import State

ROUND_SECONDS = 5.0
LEASE_SECONDS = 20.0
LASTING_SECONDS = 300.0

log = logging.getLogger("foretype")


def watch(backend: Backend, live: LiveCollections) -> NoReturn:
    state, events = State(backend.engine, timeout=10), EventStore(backend.engine, timeout=30)
    retention = Retention(state)
    while True:
        # Another worker leads, or the engine is away, which the collections' own thread reports.
        with _logged("watch for trends"), suppress(LockedError, EngineError):
            retention.declare()
            time.sleep(ROUND_SECONDS)  # Nodes that start together all declare before any deletes.
            if events.exists():
                _lead(events, live, state, retention)
        time.sleep(1)


@contextmanager
def _logged(task: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.warning(
            "Could not %s", task, exc_info=True, extra={"fields": {"status": getattr(error, "status", None)}}
        )


def _lead(events: EventStore, live: LiveCollections, state: State, retention: Retention) -> NoReturn:
    with Lock(state, "trends", lease=LEASE_SECONDS) as lock:
        while True:
            started = time.monotonic()
            for collection in live.collections.values():
                with _logged(f"find the trends of {collection.name}"):
                    found = _find_trends(events, collection)
                    if found.trends or collection.trends:
                        state.put(
                            trends_id(collection.name),
                            found.model_dump() | {"expires": state.now() + LASTING_SECONDS},
                        )
            searching = time.monotonic() - started
            with _logged("expire old events"):
                retention.declare()
                events.expire(ROUND_SECONDS / 2)
            time.sleep(min(max(ROUND_SECONDS, 20 * searching), 30))  # A busy site is counted less often.
            lock.confirm()


def _find_trends(events: EventStore, collection: Collection) -> Trends:
    reader, manifest = collection.reader, collection.reader.manifest
    if not collection.overlays.shows_trends:
        return Trends()
    people = manifest.options.trend_users
    found, traffic = candidates(events, collection.name, people, events.now())
    # A new text needs a collection that learns from searches, and enough people who typed it.
    found = [
        one
        for one in found
        if collection.overlays.find(one.text)
        or (manifest.has_searches and one.people - one.clickers >= people)
    ]
    if not found:
        return Trends()
    rising = spikes(found, traffic, partial(_share, collection))
    safe = (
        one
        for one in rising
        if not (
            is_junk(one.text) or reader.screen.objection(one.text) or collection.rules.blocks_text(one.text)
        )
    )
    trends = tuple(sorted(islice(safe, MAX_TRENDS), key=lambda trend: (-trend.share, trend.text)))
    searches = {one.text: one.searches for one in found}
    return Trends(trends=trends, shares={one.text: searches[one.text] / traffic.now for one in trends})


def _share(collection: Collection, text: str) -> float:
    entry = collection.overlays.find(text)
    return exp(min(entry.popularity - collection.reader.manifest.total, 0)) if entry else 0.0
