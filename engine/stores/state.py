"""Shared documents, each changed by compare-and-swap, so that no writer undoes another.

A large one is stored in parts, since small AWS instances refuse a request of over 10 MiB. The parts are
written first, so the document still changes in one step.
"""

import uuid
import zlib
from base64 import b64decode, b64encode
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import msgspec

from core.errors import ForetypeError
from engine import bulk, indices
from engine.client import Engine
from engine.refusals import EngineError
from mappings.state import STATE_INDEX

FORMAT = 1
FORMAT_IN_PARTS = 2
PART_BYTES = 3 << 20

Body = dict[str, Any]


class Stored(NamedTuple):
    """A document, as it was when it was read."""

    body: Body
    stamp: str  # the query string that makes a write depend on this very revision
    parts: Sequence[str] = ()  # their names


class State:
    """The index of small documents, read and written by name."""

    def __init__(self, engine: Engine, timeout: float | None = None) -> None:
        self.engine, self._timeout = engine, timeout
        self._index = f"{engine.prefix}._state"  # no collection's name starts with an underscore

    def now(self) -> float:
        return self.engine.now(self._timeout)

    def read(self, name: str) -> Stored | None:
        return next(iter(self.read_all([name])), None)

    def read_all(self, names: Sequence[str]) -> list[Stored]:
        """Those of the documents that exist, in order."""
        return [stored for doc in self._get(names, "") if (stored := self._whole(doc))]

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
        parts = self._write_parts(name, encoded := msgspec.json.encode(body))
        sent = {"format": FORMAT_IN_PARTS, "parts": parts} if parts else msgspec.Raw(encoded)
        path = f"/{self._index}/_doc/{name}?{over.stamp if over else 'op_type=create'}"
        if reply := self.engine.request("PUT", path, sent, timeout=self._timeout, allow=[409]):
            written: Stored | None = Stored(body, _stamp(reply), parts)
        else:  # If the reply to a write is lost and it is sent again, it conflicts with itself.
            current = self.read(name)
            written = current if current and current.body == msgspec.json.decode(encoded) else None
        unused = {*parts, *(over.parts if written and over else ())} - {*(written.parts if written else ())}
        self._delete_documents(unused)
        return written

    def put(self, name: str, body: Body) -> None:
        """Write, whatever is there."""
        while not self.write(name, body, self.read(name)):
            continue

    def delete(self, name: str, revision: Stored | None = None) -> None:
        """Delete that revision, or whatever is there."""
        if revision:
            path = f"/{self._index}/_doc/{name}?{revision.stamp}"
            self.engine.request("DELETE", path, timeout=self._timeout, allow=[404, 409])
        else:
            self.delete_all([name])

    def delete_all(self, names: Sequence[str]) -> None:
        found = self._get(names, "&_source_includes=parts")
        parts = [part for doc in found for part in doc.get("_source", {}).get("parts", ())]
        self._delete_documents([*(doc["_id"] for doc in found), *parts])

    def _delete_documents(self, names: Collection[str]) -> None:
        if names:
            actions = (b'{"delete":{"_id":"%s"}}\n' % name.encode() for name in names)
            bulk.load(self.engine, self._index, actions)

    def _write_parts(self, name: str, encoded: bytes) -> list[str]:
        if len(encoded) <= PART_BYTES:
            return []
        text, revision = b64encode(zlib.compress(encoded, 1)), uuid.uuid4().hex
        parts = {
            f"{name}.{revision}.{at}": text[at : at + PART_BYTES] for at in range(0, len(text), PART_BYTES)
        }
        actions = (bulk.action(part, b'{"part":"%s"}' % piece) for part, piece in parts.items())
        bulk.load(self.engine, self._index, actions)
        return list(parts)

    def _whole(self, doc: Body) -> Stored | None:
        name, body = doc["_id"], doc["_source"]
        if body.get("format") != FORMAT_IN_PARTS:
            return Stored(self._checked(name, body), _stamp(doc))
        found = self._get(body["parts"], "")
        if len(found) == len(body["parts"]):
            encoded = zlib.decompress(b64decode("".join(part["_source"]["part"] for part in found)))
            return Stored(self._checked(name, msgspec.json.decode(encoded)), _stamp(doc), body["parts"])
        if self.stamps([name]).get(name) == _stamp(doc):
            raise EngineError(f"Some parts of {name} are missing from {self._index}.")
        return self.read(name)  # It was replaced meanwhile.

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
