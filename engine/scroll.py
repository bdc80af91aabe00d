"""Reading every document of an index, a page at a time, as of one moment."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from core.errors import ForetypeError
from engine.client import Engine, EngineError

PAGE = 2_000


def scroll(engine: Engine, index: str, query: dict[str, Any] | None = None) -> Iterator[dict[str, Any]]:
    return (hit.get("_source", {}) for hit in hits(engine, index, query))


def hits(engine: Engine, index: str, query: dict[str, Any] | None) -> Iterator[dict[str, Any]]:
    if not index.strip():
        raise ForetypeError("Name the index after `engine:`, like engine:search-logs.")
    body = {"size": PAGE, "sort": ["_doc"], "query": query or {"match_all": {}}}
    reply = engine.request("POST", f"/{quote(index, safe='*,')}/_search?scroll=5m", body, allow=[404])
    if not reply or "_scroll_id" not in reply:
        raise ForetypeError(f"The engine has no index named {index}.")
    try:
        while True:
            if reply["timed_out"] or reply["_shards"]["failed"]:
                raise EngineError(
                    f"Some shards of {index} did not answer, so its documents would be incomplete."
                )
            if not reply["hits"]["hits"]:
                return
            yield from reply["hits"]["hits"]
            reply = engine.request(
                "POST", "/_search/scroll", {"scroll": "5m", "scroll_id": reply["_scroll_id"]}
            )
    finally:
        with suppress(EngineError):  # It expires by itself.
            engine.request("DELETE", "/_search/scroll", {"scroll_id": reply["_scroll_id"]})
