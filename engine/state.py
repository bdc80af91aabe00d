"""Small shared documents, each changed by compare-and-swap, so that no writer undoes another."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from core.errors import ForetypeError
from engine.client import PATIENT, Engine, EngineError
from mappings.state import STATE_INDEX

FORMAT = 1

Body = dict[str, Any]


class Stored(NamedTuple):
    body: Body
    stamp: str  # the query string that makes a write depend on this very revision


class State:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._index = f"{engine.prefix}._state"  # no collection's name starts with an underscore
        self._created = False

    def read(self, name: str) -> Stored | None:
        return self.read_many([name]).get(name)

    def read_many(self, names: Sequence[str], timeout: float = PATIENT) -> dict[str, Stored]:
        return {
            doc["_id"]: Stored(self._checked(doc["_id"], doc["_source"]), _stamp(doc))
            for doc in self._get(names, "", timeout)
        }

    def stamps(self, names: Sequence[str], timeout: float = PATIENT) -> dict[str, str]:
        """A cheap way to see which documents changed."""
        return {doc["_id"]: _stamp(doc) for doc in self._get(names, "&_source=false", timeout)}

    def write(self, name: str, body: Body, over: Stored | None) -> Stored | None:
        """Replace the revision `over`, or create the document. None if someone else wrote first."""
        self._create_index()
        body = {**body, "format": FORMAT}
        condition = over.stamp if over else "op_type=create"
        reply = self._engine.request("PUT", f"/{self._index}/_doc/{name}?{condition}", body, allow=[409])
        return Stored(body, _stamp(reply)) if reply else None

    def update(self, name: str, change: Callable[[Body], Body]) -> Body:
        while True:
            current = self.read(name)
            if written := self.write(name, change(current.body if current else {}), current):
                return written.body

    def delete(self, name: str, revision: Stored) -> None:
        self._engine.request("DELETE", f"/{self._index}/_doc/{name}?{revision.stamp}", allow=[404, 409])

    def _get(self, names: Sequence[str], options: str, timeout: float) -> list[Body]:
        if not names:
            return []
        path = f"/{self._index}/_mget?realtime=true{options}"
        docs: list[Body] = self._engine.request("POST", path, {"ids": list(names)}, timeout=timeout)["docs"]
        for doc in docs:
            # A shard that is away must not read as "there are no blocks".
            if "error" in doc and doc["error"]["type"] != "index_not_found_exception":
                raise EngineError(f"The engine could not read {self._index}: {doc['error']['type']}.")
        return [doc for doc in docs if doc.get("found")]

    def _checked(self, name: str, body: Body) -> Body:
        if body.get("format") != FORMAT:
            raise ForetypeError(
                f"{name} in {self._index} has format {body.get('format')}, "
                f"but this Foretype reads format {FORMAT}. Upgrade Foretype."
            )
        return body

    def _create_index(self) -> None:
        if self._created:
            return
        try:
            self._engine.request("PUT", f"/{self._index}", STATE_INDEX)
        except EngineError as error:
            if "resource_already_exists" not in str(error):
                raise
        self._engine.request("GET", f"/_cluster/health/{self._index}?wait_for_status=yellow")
        self._created = True


def _stamp(doc: Body) -> str:
    return f"if_seq_no={doc['_seq_no']}&if_primary_term={doc['_primary_term']}"
