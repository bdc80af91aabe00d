"""How long events are kept. All collections share one index of them, so the engine holds the one answer."""

import time
from math import inf

from engine.stores.state import State

_ID = "retention"
_REMEMBERED_SECONDS = 60


class Retention:
    """The retention that was last declared. A process that does not set `event_retention` follows it."""

    def __init__(self, state: State) -> None:
        self._state, self._settings = state, state.engine.settings
        self._days = self._settings.event_retention  # until the engine gives another
        self._stale_at = 0.0
        self._declared = False

    def declare(self) -> None:
        """Store this process's own setting, if it has one: once, and again if the engine loses it."""
        if "event_retention" not in self._settings.model_fields_set:
            return
        if not (self._declared and self._state.stamps([_ID])):
            days = self._settings.event_retention
            self._state.put(_ID, {"days": None if days == inf else days})
            self._declared = True

    def oldest(self, *, fresh: bool = False) -> float:
        """The time of the oldest event to keep."""
        if fresh or time.monotonic() > self._stale_at:
            if stored := self._state.read(_ID):
                self._days = stored.body["days"] or inf
            self._stale_at = time.monotonic() + _REMEMBERED_SECONDS
        return max(self._state.now() - self._days * 86_400, 1)
