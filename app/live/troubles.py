"""What keeps a node from being in step with the engine. Each trouble is logged once, and shown as a metric."""

import logging
from typing import Literal, get_args

from core.errors import ForetypeError

# `version`: the live version cannot be loaded. `alias`: the engine has no live version any more.
# `rules`: the engine has lost blocks or pins, or they cannot be read. `changes`: the same for puts and deletes.
# `experiment`: the version on trial cannot be loaded. `state`: the state index is older than the live version.
CollectionTrouble = Literal["version", "alias", "rules", "changes", "experiment", "state"]
NodeTrouble = Literal["engine", "disk"]
COLLECTION_TROUBLES, NODE_TROUBLES = get_args(CollectionTrouble), get_args(NodeTrouble)

log = logging.getLogger("foretype")


class Troubles:
    """The present troubles of one worker. A trouble of the whole node has no collection."""

    def __init__(self) -> None:
        self._messages: dict[tuple[str, str], str] = {}

    def report(self, kind: CollectionTrouble | NodeTrouble, error: Exception | str, name: str = "") -> None:
        if str(error) != self.message(kind, name):
            unexpected = isinstance(error, Exception) and not isinstance(error, ForetypeError | OSError)
            fields = {"trouble": kind, **({"collection": name} if name else {})}
            log.warning("%s", error, exc_info=unexpected, extra={"fields": fields})
        self._messages[kind, name] = str(error) or type(error).__name__

    def clear(self, kind: str, name: str = "") -> None:
        self._messages.pop((kind, name), None)

    def message(self, kind: str, name: str = "") -> str:
        return self._messages.get((kind, name), "")

    def __bool__(self) -> bool:
        return bool(self._messages)
