"""Following each collection's blocks, pins and trends in the engine, and the head of its journal.

A rule holds on a node until the operator lifts it. One that merely vanishes from the engine, as when
the state index is deleted or restored from a backup, stays.
"""

from collections.abc import Iterable, Mapping

from app.live.snapshot import KnownRules
from app.live.troubles import Troubles
from core.changes import Position
from core.errors import ForetypeError
from core.experiments import Experiment
from core.index.manifest import Manifest
from core.trends import Trend, Trends
from engine.refusals import EngineError
from engine.stores.activity import read_trends, trends_id
from engine.stores.history import LOST, History
from engine.stores.journal import Journal, head_id
from engine.stores.rules import RuleBook, rules_id
from engine.stores.state import State
from engine.stores.versions import dropped_id, history_id


class CollectionStates:
    """What one worker knows of each collection, apart from its version."""

    def __init__(self, state: State, remembered: Mapping[str, KnownRules], troubles: Troubles) -> None:
        self._state, self._troubles = state, troubles
        self.known: dict[str, KnownRules] = dict(remembered)
        self._trends: dict[str, Trends] = {}
        self.heads: dict[str, Position] = {}
        self.histories: dict[str, History] = {}
        self._stamps: dict[str, tuple[str | None, ...]] = {}

    def trends(self, name: str) -> tuple[Trend, ...]:
        return self._trends.get(name, Trends()).current(self._state.engine.estimated_now())

    @property
    def experiments(self) -> dict[str, Experiment]:
        return {name: one.experiment for name, one in self.histories.items() if one.experiment}

    def is_missing(self, index: str, manifest: Manifest) -> bool:
        """Whether the state index is older than a version. Another collection's alias may name that."""
        owner = index.split(".")[1]
        return (self.histories.get(owner) or self._read_history(owner)).is_behind(manifest)

    def follow(self, names: Iterable[str]) -> list[str]:
        """Read what has changed. Return the collections that were dropped since the last call."""
        documents = {
            name: (dropped_id(name), rules_id(name), trends_id(name), head_id(name), history_id(name))
            for name in names
        }
        found = self._state.stamps([one for some in documents.values() for one in some])
        dropped = []
        for name, ids in documents.items():
            drop, rules, trends, head, history = stamps = tuple(map(found.get, ids))
            old_drop, old_rules, old_trends, old_head, old_history = self._stamps.get(name, ("",) * len(ids))
            try:
                if drop != old_drop and self._was_dropped(name):
                    dropped.append(name)
                    continue
                if rules != old_rules:
                    self._follow_rules(name)
                if trends != old_trends:
                    self._trends[name] = read_trends(self._state, name)
                if head != old_head:
                    self.heads[name] = Journal(self._state, name).head()
                if history != old_history:
                    self.histories[name] = self._read_history(name)
            except EngineError:
                raise
            except ForetypeError as error:  # One collection's unreadable document leaves the others alone.
                self._troubles.report("rules", error, name)
            else:
                self._stamps[name] = stamps
        return dropped

    def forget(self, name: str) -> None:
        for by_name in (self.known, self._trends, self.heads, self.histories, self._stamps):
            by_name.pop(name, None)

    def _read_history(self, name: str) -> History:
        stored = self._state.read(history_id(name))
        return History.model_validate(stored.body) if stored else LOST

    def _was_dropped(self, name: str) -> bool:
        return name in self.known and self._dropped_at(name) > self.known[name].dropped

    def _dropped_at(self, name: str) -> float:
        stored = self._state.read(dropped_id(name))
        return float(stored.body["at"]) if stored else 0.0

    def _follow_rules(self, name: str) -> None:
        known = self.known.get(name) or KnownRules(dropped=self._dropped_at(name))
        revision = RuleBook(self._state, name).revision()
        if lost := revision.lost(known.rules, known.changed):
            self._troubles.report(
                "rules",
                f"The engine has lost {len(lost):,} blocks or other rules of {name}. This node still applies them. "
                f"To put them back, run `foretype recover -c {name}` on it.",
                name,
            )
        else:
            self._troubles.clear("rules", name)
        self.known[name] = KnownRules(
            rules=revision.rules.plus(lost) if lost else revision.rules,
            changed=max(known.changed, revision.changed),
            dropped=known.dropped,
        )
