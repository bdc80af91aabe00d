"""Small shared documents, each changed by compare-and-swap, so that no writer undoes another."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import msgspec

from core.errors import ForetypeError
from engine import bulk, indices
from engine.client import Engine
from engine.refusals import EngineError
from mappings.state import STATE_INDEX

FORMAT = 1

Body = dict[str, Any]


class Stored(NamedTuple):
    """A document, as it was when it was read."""

    body: Body
    stamp: str  # the query string that makes a write depend on this very revision


class State:
    """The index of small documents, read and written by name."""

    def __init__(self, engine: Engine, timeout: float | None = None) -> None:
        self.engine, self._timeout = engine, timeout
        self._index = f"{engine.prefix}._state"  # no collection's name starts with an underscore

    def now(self) -> float:
        return self.engine.now(self._timeout)

    def read(self, name: str) -> Stored | None:
        docs = self._get([name], "")
        return Stored(self._checked(name, docs[0]["_source"]), _stamp(docs[0])) if docs else None

    def read_all(self, names: Sequence[str]) -> list[Body]:
        """Those of the documents that exist, in order."""
        return [self._checked(doc["_id"], doc["_source"]) for doc in self._get(names, "")]

    def stamps(self, names: Sequence[str]) -> dict[str, str]:
        """A cheap way to see which documents changed."""
        return {doc["_id"]: _stamp(doc) for doc in self._get(names, "&_source=false")}

    def write(
        self, name: str, body: Body, over: Stored | None, *, index_exists: bool = False
    ) -> Stored | None:
        """Replace the revision `over`, or create the document. None if someone else wrote first."""
        if not (over or index_exists):
            indices.create(self.engine, self._index, STATE_INDEX, self._timeout)
        body = {**body, "format": FORMAT}
        path = f"/{self._index}/_doc/{name}?{over.stamp if over else 'op_type=create'}"
        reply = self.engine.request("PUT", path, body, timeout=self._timeout, allow=[409])
        if reply:
            return Stored(body, _stamp(reply))
        # If the reply to a write is lost and it is sent again, it conflicts with itself.
        current = self.read(name)
        return current if current and current.body == msgspec.json.decode(msgspec.json.encode(body)) else None

    def put(self, name: str, body: Body) -> None:
        """Write, whatever is there."""
        while not self.write(name, body, self.read(name)):
            continue

    def delete(self, name: str, revision: Stored | None = None) -> None:
        """Delete that revision, or whatever is there."""
        path = f"/{self._index}/_doc/{name}?{revision.stamp if revision else ''}"
        self.engine.request("DELETE", path, timeout=self._timeout, allow=[404, 409])

    def delete_all(self, names: Iterable[str]) -> None:
        bulk.load(self.engine, self._index, (b'{"delete":{"_id":"%s"}}\n' % name.encode() for name in names))

    def _get(self, names: Sequence[str], options: str) -> list[Body]:
        if not names:
            return []
        path = f"/{self._index}/_mget?realtime=true{options}"
        docs: list[Body] = self.engine.request("POST", path, {"ids": list(names)}, timeout=self._timeout)[
            "docs"
        ]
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


def _stamp(doc: Body) -> str:
    return f"if_seq_no={doc['_seq_no']}&if_primary_term={doc['_primary_term']}"
