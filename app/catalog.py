"""The collections that a worker serves, kept in step with the aliases in the engine."""

import logging
import os
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor

from app import loading
from app.callers import Callers
from app.collection import Collection
from app.replies import Problem, Reply, Request
from app.suggester import Loaded
from core.errors import ForetypeError
from core.rules import Rules
from core.settings import Settings
from engine.client import Engine
from engine.connection import connect
from engine.rules import RuleBook, rules_id
from engine.state import State
from engine.versions import Version, Versions, live_indices, read_manifest

POLL_SECONDS = 1.0
FIRST_LOAD_SECONDS = 10.0  # well within the 30 s after which gunicorn ends a silent worker
RETRY_SECONDS = 5.0

log = logging.getLogger("foretype")


class Catalog:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.callers = Callers(settings)
        self.collections: dict[str, Collection] = {}
        self._aliases: dict[str, str] | None = None  # None until the engine has answered once
        self._rules: dict[str, tuple[str | None, Rules]] = {}  # with the stamp of their revision
        self._trouble = ""

    def start(self) -> None:
        """Follow the engine from a thread, and give the first load a moment to finish."""
        self._start_thread()
        # With `gunicorn --preload`, this runs before the fork, which no thread survives.
        os.register_at_fork(after_in_child=self._start_thread)
        deadline = time.monotonic() + FIRST_LOAD_SECONDS
        while not (self.ready or self._trouble) and time.monotonic() < deadline:
            time.sleep(0.02)

    @property
    def ready(self) -> bool:
        return self._aliases is not None and self._aliases.keys() <= self.collections.keys()

    def suggest(self, request: Request, *, wait: bool) -> Reply:
        name, query_string, if_none_match, authorization = request
        try:
            collection = self.collections.get(name) or self._missing(name)
            if authorization and (caller := self.callers.identify(name, authorization)):
                return collection.member_reply(query_string, caller, wait=wait)
            return collection.public_reply(query_string, if_none_match, wait=wait)
        except Problem as problem:
            return problem.reply()

    def _missing(self, name: str) -> Collection:
        if self._aliases is None or name in self._aliases:
            raise Problem(503, "This node has not loaded the collection yet.")
        raise Problem(404, "There is no such collection. Build one with `foretype index`.")

    def _start_thread(self) -> None:
        self._engine: Engine = connect(self._settings)
        self._loader = ThreadPoolExecutor(2, "foretype-load")
        self._loads: dict[str, Future[Loaded]] = {}
        self._retry_at: dict[str, float] = {}
        threading.Thread(target=self._follow, name="foretype-follow", daemon=True).start()

    def _follow(self) -> None:
        while True:
            try:
                self._refresh()
            except Exception as error:  # Whatever it was, the loaded versions go on serving.
                self._report(error)
            time.sleep(0.05 if self._loads else POLL_SECONDS)

    def _refresh(self) -> None:
        aliases = live_indices(self._engine, timeout=5)
        self._follow_rules(list(aliases))
        for name, index in aliases.items():
            current = self.collections.get(name)
            if not current or current.index != index:
                self._load(name, index)
        self._aliases = aliases
        self._loads = {index: load for index, load in self._loads.items() if index in aliases.values()}
        self.collections = {name: one for name, one in self.collections.items() if name in aliases}
        loading.remove_old_copies(
            self._settings, {*aliases.values(), *(c.index for c in self.collections.values())}
        )

    def _follow_rules(self, names: list[str]) -> None:
        state = State(self._engine)
        stamps = state.stamps([rules_id(name) for name in names], timeout=5)
        for name in names:
            if name not in self._rules or self._rules[name][0] != stamps.get(rules_id(name)):
                rules = RuleBook(state, name).read()
                self._rules[name] = stamps.get(rules_id(name)), rules
                if name in self.collections:
                    self.collections[name] = self.collections[name].under(rules)

    def _load(self, name: str, index: str) -> None:
        """A download may take minutes, so it runs aside while the polls go on."""
        if index not in self._loads and time.monotonic() >= self._retry_at.get(name, 0):
            self._loads[index] = self._loader.submit(_load_version, self._settings, self._engine, index)
        if index in self._loads and self._loads[index].done():
            try:
                loaded = self._loads.pop(index).result()
                self.collections[name] = Collection(
                    self._settings, self._engine, index, loaded, self._rules[name][1]
                )
            except Exception as error:
                self._retry_at[name] = time.monotonic() + RETRY_SECONDS
                self._report(error)

    def _report(self, error: Exception) -> None:
        if str(error) != self._trouble:
            log.warning("%s", error, exc_info=not isinstance(error, ForetypeError))
        self._trouble = str(error)


def _load_version(settings: Settings, engine: Engine, index: str) -> Loaded:
    return loading.load(settings, engine, index, read_manifest(engine, index))


def open_version(settings: Settings, versions: Versions, version: Version) -> Collection:
    """Any version as the service would serve it, for the commands that ask one."""
    patient = settings.model_copy(update={"deadline_seconds": 30})  # The engine may be cold.
    loaded = loading.load(settings, versions.engine, version.index, version.manifest)
    rules = RuleBook(versions.state, versions.collection).read()
    return Collection(patient, versions.engine, version.index, loaded, rules)
