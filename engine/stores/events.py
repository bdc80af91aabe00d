"""Storing events, reading them back and deleting them. A user is stored only as a keyed hash."""

import hmac
import secrets
import time
import uuid
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import msgspec

from core.events import Sighting
from core.limits import MAX_QUERY_CHARS
from core.safety.personal import personal_data
from core.text.folding import clean, identity
from engine import indices
from engine.client import PATIENT, Engine, require_complete
from engine.refusals import EngineError
from engine.scroll import PAGE, scroll
from engine.stores.retention import Retention
from engine.stores.state import State
from mappings.events import FIELDS, FORMAT, events_index, events_meta

HISTORY_EVENTS = 200
_KEY_SECONDS = 60

Filter = dict[str, Any]


def term(field: str, value: object) -> Filter:
    return {"term": {field: value}}


def during(start: float, end: float | None = None) -> Filter:
    return {"range": {"time": {"gte": int(start * 1000), "lt": end and int(end * 1000)}}}


class EventStore:
    """The events of all collections."""

    def __init__(self, engine: Engine, timeout: float = PATIENT) -> None:
        self._engine, self._timeout = engine, timeout
        self._state = State(engine, timeout)
        self._retention = Retention(self._state)
        self._request = partial(engine.request, timeout=timeout)
        self._alias = f"{engine.prefix}._events"
        self._generated_key, self._key_expires = "", 0.0
        self._has_all_fields = False

    def now(self) -> float:
        return self._state.now()

    def exists(self) -> bool:
        return self._request("GET", f"/{self._alias}/_alias", allow=[404]) is not None

    def store(self, collection: str, sightings: Sequence[Sighting], *, private: bool) -> list[Sighting]:
        """Return those that were new. It raises unless all are stored, and may then have stored some."""
        if not sightings:
            return []

        if not self._has_all_fields:  # An index that an earlier release made lacks some.
            self._request("PUT", f"/{self._alias}/_mapping", {"properties": FIELDS}, allow=[404])
            self._has_all_fields = True

        def send() -> list[int]:
            key = self._key(create=True)
            # Without the option, the engine would make a missing index itself, with the wrong mapping.
            return self._bulk(
                [_action(collection, one, key, private) for one in sightings], "require_alias=true"
            )

        if 404 in (statuses := send()):
            self._create()
            statuses = send()
        if failed := set(statuses) - {201, 409}:
            raise EngineError("The engine did not store the events.", max(failed))
        return [one for one, status in zip(sightings, statuses, strict=True) if status == 201]

    def history(self, collection: str, user: str) -> dict[str, str]:
        """The user's distinct searches, latest first, each with the entry that they picked for it."""
        filters = [
            term("collection", collection),
            self._of([user]),
            term("known", "signed"),
            term("type", "search"),
        ]
        body = {"size": HISTORY_EVENTS, "sort": [{"time": "desc"}], "_source": ["name", "query", "entry"]}
        latest: dict[str, dict[str, str]] = {}
        for hit in self.search([*filters, self._retained()], body).get("hits", {}).get("hits", []):
            latest.setdefault(hit["_source"]["name"], hit["_source"])
        return {
            one["query"]: one.get("entry", "")
            for one in latest.values()
            if 0 < len(one["query"]) <= MAX_QUERY_CHARS
        }

    def as_log(self, collection: str, *, private_too: bool) -> Iterator[dict[str, Any]]:
        """The rows of a search log."""
        if not self._refresh():
            return
        filters = [term("collection", collection), self._retained(), {"terms": {"type": ["search", "click"]}}]
        filters += [] if private_too else [term("private", False)]
        for doc in scroll(self._engine, self._alias, {"bool": {"filter": filters}}):
            if "\ufffd" not in doc["query"]:  # That is a bad row, and no client may fail a build.
                row = {name: doc[name] for name in ("query", "user", "time", "language", "region")}
                results = doc.get("results") if doc["found"] else 0
                yield row | {"clicked": doc["type"] == "click", "results": results}

    def forget(self, users: Sequence[str], collection: str | None = None, query: str | None = None) -> int:
        """Delete the users' events: all of them, or those in one collection, or those for one query."""
        filters = [self._of(users), *([term("collection", collection)] if collection else [])]
        filters += [] if query is None else [term("name", identity(query))]
        return self._delete_all(filters)

    def drop(self, collection: str) -> int:
        """Delete all of a collection's events."""
        return self._delete_all([term("collection", collection)])

    def expire(self, seconds: float) -> None:
        """Delete events past their retention, for about that long."""
        deadline = time.monotonic() + seconds
        expired = during(0, self._retention.oldest(fresh=True))
        while self._delete_page([expired]) and time.monotonic() < deadline:
            self._refresh()

    def search(self, filters: list[Filter], body: dict[str, Any]) -> dict[str, Any]:
        """Empty before the first event."""
        body = {"size": 0, "query": {"bool": {"filter": filters}}, **body}
        path = f"/{self._alias}/_search?allow_partial_search_results=false"
        reply: dict[str, Any] = self._request("POST", path, body, allow=[404]) or {}
        if reply:
            require_complete(reply, self._alias)
        return reply

    def _key(self, *, create: bool) -> str:
        """Every node must hash alike, so a generated key is kept in the engine, and read again now and then.

        The events index has a copy, so that their users can still be erased if the state index is lost.
        """
        if given := self._engine.settings.user_key:
            return given.get_secret_value()
        if time.monotonic() > self._key_expires:
            mappings = self._request(
                "GET", f"/{self._alias}/_mapping?filter_path=*.mappings._meta", allow=[404]
            )
            copy = next((one["mappings"]["_meta"].get("user_key") for one in (mappings or {}).values()), None)
            while not (stored := self._state.read("user-key")):
                if not create:
                    return copy or self._generated_key
                self._state.write(
                    "user-key", {"key": copy or self._generated_key or secrets.token_hex(32)}, None
                )
            self._generated_key, self._key_expires = stored.body["key"], time.monotonic() + _KEY_SECONDS
            if create and mappings and not copy:
                self._request("PUT", f"/{self._alias}/_mapping", {"_meta": events_meta(self._generated_key)})
        return self._generated_key

    def _of(self, users: Sequence[str]) -> Filter:
        key = self._key(create=False)
        return {"terms": {"user": [_hash(key, user) for user in users]}}

    def _retained(self) -> Filter:
        return during(self._retention.oldest())

    def _bulk(self, actions: list[bytes], option: str) -> list[int]:
        path = f"/{self._alias}/_bulk?filter_path=items.*.status&timeout={self._timeout * 900:.0f}ms&{option}"
        items = self._request("POST", path, b"".join(actions))["items"]
        return [result["status"] for item in items for result in item.values()]

    def _create(self) -> None:
        self._key_expires = 0  # If the engine was wiped, so was the key.
        nodes = self._request("GET", "/_cluster/health")["number_of_data_nodes"]
        indices.create(
            self._engine, f"{self._alias}-{FORMAT}", events_index(self._alias, nodes), self._timeout
        )

    def _refresh(self) -> bool:
        reply = self._request("POST", f"/{self._alias}/_refresh", allow=[404])
        if reply and reply["_shards"]["failed"]:
            raise EngineError(f"Some shards of {self._alias} did not answer.")
        return reply is not None

    def _delete_all(self, filters: list[Filter]) -> int:
        total = 0
        while self._refresh() and (deleted := self._delete_page(filters)):
            total += deleted
        return total

    def _delete_page(self, filters: list[Filter]) -> int:
        """Not `_delete_by_query`, whose module some engines lack."""
        hits = self.search(filters, {"size": PAGE, "_source": False}).get("hits", {}).get("hits", [])
        actions = [msgspec.json.encode({"delete": {"_id": hit["_id"]}}) + b"\n" for hit in hits]
        if hits and (failed := set(self._bulk(actions, "refresh=false")) - {200, 404}):
            raise EngineError("The engine did not delete the events.", max(failed))
        return len(hits)


def _hash(key: str, text: str) -> str:
    return hmac.digest(key.encode(), text.encode(errors="replace"), "sha256")[:16].hex()


def _action(collection: str, sighting: Sighting, key: str, private: bool) -> bytes:
    event, user = sighting.event, _hash(key, sighting.user)
    # Only its owner's history has any use for a text with personal data in it.
    has_history = sighting.known == "signed" and event.type != "empty"
    query = "" if not has_history and personal_data(event.query) else clean(event.query)
    typed = event.typed if query and event.typed and not personal_data(event.typed) else None
    name = uuid.uuid4().hex if event.id in (None, "") else f"{collection} {user} {event.type} {event.id}"
    source = {
        **event.model_dump(include={"type", "language", "region", "results"}),
        **event.model_dump(include={"position", "version", "bucket", "entry"}, exclude_none=True),
        "typed": typed,
        "saved": event.saved,
        "format": FORMAT,
        "collection": collection,
        "query": query,
        "name": identity(query),
        "user": user,
        "known": sighting.known,
        "time": int(sighting.time * 1000),
        "private": private,
        "found": event.results != 0,
    }
    return b'{"create":{"_id":"%s"}}\n%s\n' % (_hash(key, name).encode(), msgspec.json.encode(source))
