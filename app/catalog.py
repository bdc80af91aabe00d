"""The collections that a worker serves, kept in step with the engine by a thread."""

import logging
import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import NoReturn

from app import loading
from app.backend import Backend
from app.collection import Collection
from app.http import Problem
from app.loaded import Loaded
from app.snapshot import Snapshot
from core.errors import ForetypeError
from core.rules import Rules
from core.settings import Settings
from core.trends import Trends
from engine.activity import read_trends, trends_id
from engine.rules import RuleBook, rules_id
from engine.state import State
from engine.versions import Version, Versions, live_indices, read_manifest

POLL_SECONDS = 1.0
POLL_TIMEOUT = 2.0
RETRY_SECONDS = 5.0

log = logging.getLogger("foretype")


class Catalog:
    def __init__(self, backend: Backend, inherited: dict[str, Collection]) -> None:
        self._backend, self._settings, self._engine = backend, backend.settings, backend.engine
        self.collections = {
            name: Collection(backend, one.index, one.loaded, one.rules) for name, one in inherited.items()
        }
        # Once ready, always ready: a new collection must not take every node out of service at once.
        self.ready = bool(inherited)
        self.trouble = ""
        self._aliases: dict[str, str] | None = None  # None until the engine has answered once
        self._stamps: dict[str, str] = {}
        self._rules: dict[str, Rules] = {}
        self._trends: dict[str, Trends] = {}
        self._snapshot, self._recalled = Snapshot(backend), False
        self._loader = ThreadPoolExecutor(2, "foretype-load")
        self._loads: dict[str, Future[Loaded]] = {}
        self._retry_at: dict[str, float] = {}

    def get(self, name: str) -> Collection:
        return self.collections.get(name) or self._missing(name)

    def follow(self) -> NoReturn:
        while True:
            try:
                self._refresh()
            except Exception as error:  # Whatever it was, the loaded versions go on serving.
                self._report(error)
            self.collections = {name: self._overlaid(one) for name, one in self.collections.items()}
            if running := [load for load in self._loads.values() if not load.done()]:
                wait(running, POLL_SECONDS, FIRST_COMPLETED)
            else:
                time.sleep(0.05 if self._loads else POLL_SECONDS)

    def _missing(self, name: str) -> NoReturn:
        if not self.ready if self._aliases is None else name in self._aliases:
            raise Problem(503, "This node has not loaded the collection yet.")
        raise Problem(404, "There is no such collection. Build one with `foretype index`.")

    def _refresh(self) -> None:
        aliases = live_indices(self._engine, POLL_TIMEOUT)
        self._follow_state(list(aliases))
        self._aliases = aliases
        for name, index in aliases.items():
            if name not in self.collections or self.collections[name].index != index:
                self._load(name, index)
        self._loads = {index: load for index, load in self._loads.items() if index in aliases.values()}
        self.collections = {
            name: self._overlaid(c) for name, c in self.collections.items() if name in aliases
        }
        self.ready |= aliases.keys() <= self.collections.keys()
        if aliases == {name: one.index for name, one in self.collections.items()}:
            self.trouble = ""
        if self.ready:
            self._snapshot.write(self.collections.values())
            loading.remove_old_copies(
                self._settings, {*aliases.values(), *(c.index for c in self.collections.values())}
            )

    def _follow_state(self, names: list[str]) -> None:
        state = State(self._engine, POLL_TIMEOUT)
        stamps = state.stamps([named(name) for name in names for named in (rules_id, trends_id)])
        for name in names:
            if name not in self._rules or stamps.get(rules_id(name)) != self._stamps.get(rules_id(name)):
                self._rules[name] = RuleBook(state, name).read()
            if stamps.get(trends_id(name)) != self._stamps.get(trends_id(name)):
                self._trends[name] = read_trends(state, name)
        self._stamps = stamps
        self._rules = {name: self._rules[name] for name in names}
        self._trends = {name: self._trends[name] for name in names if name in self._trends}

    def _overlaid(self, collection: Collection) -> Collection:
        rules = self._rules.get(collection.name, collection.rules)
        return collection.under(rules, self._trends.get(collection.name, Trends()).current())

    def _load(self, name: str, index: str) -> None:
        """A download may take minutes, so it runs aside while the polls go on."""
        if index not in self._loads and time.monotonic() >= self._retry_at.get(index, 0):
            self._loads[index] = self._loader.submit(self._fetch, index)
        if index in self._loads and self._loads[index].done():
            try:
                self._serve(name, index, self._loads.pop(index).result(), self._rules[name])
            except Exception as error:
                self._retry_at[index] = time.monotonic() + RETRY_SECONDS
                self._report(error)

    def _fetch(self, index: str) -> Loaded:
        pace = loading.giving_way if self.ready else iter
        return loading.load(self._settings, self._engine, index, read_manifest(self._engine, index), pace)

    def _serve(self, name: str, index: str, loaded: Loaded, rules: Rules) -> None:
        collection = self._overlaid(Collection(self._backend, index, loaded, rules))
        self.collections = self.collections | {name: collection}
        log.info("Serving a version", extra={"fields": {"collection": name, "version": collection.version}})

    def _report(self, error: Exception) -> None:
        if not (self.ready or self._recalled):
            self._recall()
        if str(error) != self.trouble:
            log.warning("%s", error, exc_info=not isinstance(error, ForetypeError))
        self.trouble = str(error)

    def _recall(self) -> None:
        """Serve the disk copies, with the blocks that were last known."""
        self._recalled = True
        for name, served in self._snapshot.read().items():
            try:
                if name not in self.collections:
                    loaded = loading.load(self._settings, None, served.index, served.manifest)
                    self._serve(name, served.index, loaded, served.rules)
            except (ForetypeError, OSError) as error:
                log.warning("%s", error)
        self.ready = self._aliases is None and bool(self.collections)


def open_version(settings: Settings, versions: Versions, version: Version) -> Collection:
    """Any version as the service would serve it, for the commands that ask one."""
    patient = settings.model_copy(
        update={"deadline_seconds": 30, "redis_url": None}
    )  # The engine may be cold.
    loaded = loading.load(settings, versions.engine, version.index, version.manifest)
    rules = RuleBook(versions.state, versions.collection).read()
    return Collection(Backend(patient, versions.engine), version.index, loaded, rules)
