"""The collections that a worker serves, kept in step with the engine by a thread.

Whatever goes wrong, a collection keeps the version, changes and rules that it last had. Only `foretype drop` ends one.
"""

import logging
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn
from weakref import WeakKeyDictionary

from app.backend import Backend
from app.http import Problem
from app.live import loading
from app.live.collection import Collection
from app.live.following import Follower, JournalCopy
from app.live.snapshot import Served, Snapshot
from app.live.states import CollectionStates
from app.live.trials import Trials
from app.live.troubles import COLLECTION_TROUBLES, Troubles
from core.errors import ForetypeError
from core.index.manifest import Manifest
from core.rules import Rules
from engine.refusals import EngineError
from engine.stores.journal import Journal
from engine.stores.state import State
from engine.stores.versions import MissingStateError, live_indices, read_manifest
from suggest.overlays import Overlays

POLL_SECONDS = 1.0
POLL_TIMEOUT = 2.0
RETRY_SECONDS = 5.0
_APPLY_SECONDS = 0.3  # A poll waits so long for its changes, so that small ones are served at once.
_APPLIERS = 8
_REMEDY = re.compile("foretype (upgrade|recover)")

log = logging.getLogger("foretype")


class LiveCollections:
    """Maps each collection's name to the version that answers for it."""

    def __init__(self, backend: Backend, inherited: dict[str, Collection]) -> None:
        self._backend, self._settings, self._engine = backend, backend.settings, backend.engine
        self.collections: dict[str, Collection] = {}
        self._followers: dict[str, Follower] = {}  # one for each of those
        # Once ready, always ready: a new collection must not take every node out of service at once.
        self.ready = bool(inherited)
        self.settled = threading.Event()  # set once each collection is loaded, or has failed to load
        self.troubles = Troubles()
        self.aliases: dict[str, str] | None = None  # None until the engine has answered once
        self._snapshot = Snapshot(self._engine)
        remembered = self._snapshot.read()
        self._on_disk: dict[str, tuple[str, Manifest]] = {
            name: (one.index, one.manifest) for name, one in remembered.items()
        }
        self._not_recalled = set(remembered)
        self._saved: object = None
        self._states = CollectionStates(State(self._engine, POLL_TIMEOUT), remembered, self.troubles)
        self._loader = ThreadPoolExecutor(2, "foretype-load")
        self._loads: dict[tuple[str, str], Future[Follower]] = {}  # by collection and index
        self._applier = ThreadPoolExecutor(_APPLIERS, "foretype-changes")
        self._following: WeakKeyDictionary[Follower, Future[None]] = WeakKeyDictionary()
        self._retry_at: dict[tuple[str, str], float] = {}
        self.trials = Trials(self._load_trial, self._trial_up_to_date, self.troubles)
        for name, one in inherited.items():  # The parent's thread may have been in the middle of a change.
            self._serve(name, one.index, Follower(one.reader, self._folder(one.index)), one.rules)

    def get(self, name: str) -> Collection:
        return self.collections.get(name) or self._missing(name)

    def names(self) -> set[str]:
        """The collections that are served, or should be."""
        return {*self.collections, *(self.aliases or ())}

    def remedy(self, name: str | None = None) -> str:
        """What to do if that collection, or any, is not loaded. It quotes no error, since anyone may read it."""
        messages = (self.troubles.message("version", one) for one in ([name] if name else self.names()))
        commands = (found[0] for message in messages if (found := _REMEDY.search(message)))
        return next((f"Run `{command}`." for command in commands), "If that lasts, see its log.")

    def follow(self) -> NoReturn:
        while True:
            try:
                self._refresh()
                self.troubles.clear("engine")
            except Exception as error:  # Whatever it was, the loaded versions go on serving.
                if self.aliases is None:
                    for name in list(self._not_recalled):
                        self._recall(name)
                    self.ready |= bool(self.collections)
                self.troubles.report("engine", error)
                self.settled.set()
            for name, collection in self.collections.items():
                try:
                    self.collections[name] = self._overlaid(collection)
                except Exception as error:  # This thread must outlive it, or no block would arrive any more.
                    self.troubles.report("rules", error, name)
            self.trials.follow(self._states.experiments)
            self._save()
            if running := [load for load in self._loads.values() if not load.done()]:
                wait(running, POLL_SECONDS, FIRST_COMPLETED)
            else:
                time.sleep(0.05 if self._loads else POLL_SECONDS)

    def _missing(self, name: str) -> NoReturn:
        if not self.ready if self.aliases is None else name in self.aliases:
            raise Problem(503, f"This node has not loaded the collection yet. {self.remedy(name)}")
        raise Problem(404, "There is no such collection. Build one with `foretype index`.")

    def _refresh(self) -> None:
        aliases = live_indices(self._engine, POLL_TIMEOUT)
        for name in self._states.follow({*aliases, *self._states.known}):
            self._drop(name)
            aliases.pop(name, None)  # The alias may have been read just before the drop.
        self.aliases = aliases
        self._loads = {key: load for key, load in self._loads.items() if key in aliases.items()}
        for name in list(self._states.known):
            if name in aliases:
                self._follow_alias(name, aliases[name])
            else:
                self._keep_without_alias(name)
            if name in self._followers:
                self._aside(self._followers[name], partial(self._follow_changes, name))
        # A node that can serve nothing is not ready, so a rollout stops before it replaces those that can.
        if all(self._is_settled(name) for name in aliases):
            self.ready |= bool(self.collections or not aliases)
            self.settled.set()
        self._remove_old_copies(at_once=False)
        with suppress(EngineError):  # Here, so that no keystroke has to wait for the engine's clock.
            self._engine.now(POLL_TIMEOUT)

    def _is_settled(self, name: str) -> bool:
        return name in self.collections or any(
            self.troubles.message(kind, name) for kind in COLLECTION_TROUBLES
        )

    def _follow_alias(self, name: str, index: str) -> None:
        """A download may take minutes, so it runs aside while the polls go on."""
        self.troubles.clear("alias", name)
        key = name, index
        if name in self.collections and self.collections[name].index == index:
            self.troubles.clear("version", name)
            if self._states.is_missing(index, self.collections[name].reader.manifest):
                self.troubles.report("state", MissingStateError(name), name)
            else:
                self.troubles.clear("state", name)
        elif key not in self._loads:
            if time.monotonic() >= self._retry_at.get(key, 0):
                self._loads[key] = self._loader.submit(self._fetch, name, index)
        elif self._loads[key].done():
            try:
                follower = self._loads.pop(key).result()
                self._switch(name, index, follower)
                self.troubles.clear("version", name)
            except Exception as error:
                self._retry_at[key] = time.monotonic() + RETRY_SECONDS
                if isinstance(error, OSError):  # most likely a full disk
                    self._remove_old_copies(at_once=True)
                self._recall(name)
                self.troubles.report("version", error, name)

    def _switch(self, name: str, index: str, follower: Follower) -> None:
        """Without the state index, only a node that remembers the collection knows what to hold back."""
        manifest = follower.reader.manifest
        if is_missing := self._states.is_missing(index, manifest):
            self._recall(name)
            if name not in self._followers:
                raise MissingStateError(name)
        if name in self._followers:
            follower.take_over(self._followers[name], is_state_missing=is_missing)
        self._follow_changes(name, follower)
        if manifest.erased > (self._on_disk[name][1].erased if name in self._on_disk else 0):
            in_use = [index, *(self._index(*key) for key in self.trials.versions())]
            loading.remove_copies(self._settings, name, but=in_use)  # They hold what the person wrote.
        self._serve(name, index, follower)

    def _keep_without_alias(self, name: str) -> None:
        self._recall(name)
        if name in self.collections:
            self.troubles.report(
                "alias",
                f"The engine has no live version of {name} any more. This node goes on serving "
                f"{self.collections[name].version}. Promote, build or restore one, or end it with `foretype drop`.",
                name,
            )

    def _fetch(self, name: str, index: str) -> Follower:
        pace = loading.giving_way if self.ready else iter
        folder, journal = self._folder(index), Journal(State(self._engine), name)
        reader = loading.load(folder, self._engine, index, read_manifest(self._engine, index), pace)
        try:
            follower = Follower(reader, folder)
        except OSError:  # The engine has what a damaged copy held.
            JournalCopy(folder).remove()
            follower = Follower(reader, folder)
        follower.follow(journal, journal.head())
        if reader.manifest.composes:
            reader.screen.warm()
        return follower

    def _load_trial(self, name: str, version: str) -> Future[Follower]:
        return self._loader.submit(self._fetch, name, self._index(name, version))

    def _trial_up_to_date(
        self, name: str, version: str, follower: Follower, served: Collection | None
    ) -> Collection:
        if head := self._states.heads.get(name):
            self._aside(follower, lambda one: one.follow(Journal(State(self._engine), name), head))
        follower.unsaved.clear()  # A node that starts without the engine serves only the live version.
        index, rules = self._index(name, version), self._states.known[name].rules
        served = served or Collection(
            self._backend, name, index, Overlays(follower.reader, changes=follower.changes)
        )
        return served.with_overlays(
            rules, self._states.trends(name), follower.changes, self._engine.estimated_now()
        )

    def _index(self, name: str, version: str) -> str:
        return f"{self._engine.prefix}.{name}.{version}"

    def _aside(self, follower: Follower, follow: Callable[[Follower], None]) -> None:
        """A large put takes many seconds to apply, and no block may wait for that."""
        if (earlier := self._following.get(follower)) and not earlier.done():
            return
        self._following.pop(follower, None)
        if earlier:
            earlier.result()
        self._following[follower] = started = self._applier.submit(follow, follower)
        if wait([started], _APPLY_SECONDS).done:
            self._following.pop(follower).result()

    def _follow_changes(self, name: str, follower: Follower) -> None:
        try:
            if head := self._states.heads.get(name):
                follower.follow(Journal(State(self._engine), name), head)
        except EngineError:
            raise
        except Exception as error:  # One collection's unreadable batch leaves the others alone.
            self.troubles.report("changes", error, name)
            return
        if follower.lost:
            self.troubles.report(
                "changes",
                f"The engine has lost {len(follower.lost):,} puts and deletes of {name}. This node still "
                f"applies them. To put them back, run `foretype recover -c {name}` on it.",
                name,
            )
        else:
            self.troubles.clear("changes", name)

    def _folder(self, index: str) -> Path:
        return self._settings.folder("versions", index)

    def _recall(self, name: str) -> None:
        """Serve the copy that was on disk when this worker started, if it has nothing newer."""
        if name in self._not_recalled and name not in self.collections:
            index, manifest = self._on_disk[name]
            try:
                reader = loading.load(self._folder(index), None, index, manifest)
                self._serve(name, index, Follower(reader, self._folder(index)))
            except (ForetypeError, OSError) as error:
                log.warning("%s", error)
        self._not_recalled.discard(name)

    def _serve(self, name: str, index: str, follower: Follower, rules: Rules | None = None) -> None:
        collection = Collection(
            self._backend, name, index, Overlays(follower.reader, changes=follower.changes)
        )
        self._retire(name)
        self._followers[name] = follower
        self.collections = self.collections | {name: self._overlaid(collection, rules)}
        log.info("Serving a version", extra={"fields": {"collection": name, "version": collection.version}})

    def _retire(self, name: str) -> None:
        """A failure's traceback would keep its follower, and so that version's files."""
        if name in self._followers:
            self._following.pop(self._followers[name], None)

    def _overlaid(self, collection: Collection, rules: Rules | None = None) -> Collection:
        name = collection.name
        if rules is None:
            rules = state.rules if (state := self._states.known.get(name)) else collection.rules
        trends, changes = self._states.trends(name), self._followers[name].changes
        return collection.with_overlays(rules, trends, changes, self._engine.estimated_now())

    def _drop(self, name: str) -> None:
        self.collections = {other: one for other, one in self.collections.items() if other != name}
        self._on_disk.pop(name, None)
        self._retire(name)
        self._followers.pop(name, None)
        self._not_recalled.discard(name)
        self._states.forget(name)
        for kind in COLLECTION_TROUBLES:
            self.troubles.clear(kind, name)
        loading.remove_copies(self._settings, name)
        log.info("Dropped a collection", extra={"fields": {"collection": name}})

    def _remove_old_copies(self, *, at_once: bool) -> None:
        served = (one.index for one in self.collections.values())
        needed = {*(self.aliases or {}).values(), *served, *(index for index, _ in self._on_disk.values())}
        needed.update(self._index(*key) for key in self.trials.versions())
        loading.remove_old_copies(self._settings, needed, at_once=at_once)

    def _save(self) -> None:
        states = self._states.known
        for name in self.collections.keys() & states.keys():
            self._on_disk[name] = self.collections[name].index, self.collections[name].reader.manifest
        failure = None
        for name, follower in self._followers.items():
            try:
                follower.save()
            except OSError as error:  # A restart from disk would bring back what was deleted since.
                failure = error
                self._on_disk.pop(name, None)
        current = [(name, index, states[name]) for name, (index, _) in self._on_disk.items()]
        if self.aliases is not None and current != self._saved:
            try:
                served = {
                    name: Served(**dict(states[name]) | {"index": index, "manifest": manifest})
                    for name, (index, manifest) in self._on_disk.items()
                }
                self._snapshot.write(served)
                self._saved = current
            except OSError as error:
                failure = error
        if failure:
            self.troubles.report("disk", f"This node cannot note what it serves: {failure.strerror}.")
            self._remove_old_copies(at_once=True)
        else:
            self.troubles.clear("disk")
