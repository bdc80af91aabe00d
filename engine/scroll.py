"""Reading every document of an index, a page at a time, as of one moment."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from core.errors import ForetypeError
from engine.client import Engine, require_complete
from engine.refusals import EngineError

PAGE = 2_000


def scroll(engine: Engine, index: str, query: dict[str, Any] | None = None) -> Iterator[dict[str, Any]]:
    return (hit.get("_source", {}) for hit in hits(engine, index, query))


def hits(
    engine: Engine, index: str, query: dict[str, Any] | None = None, fields: Sequence[str] = ()
) -> Iterator[dict[str, Any]]:
    """Raises at the end if any document was missed."""
    if not index.strip():
        raise ForetypeError("Name the index after `engine:`, like engine:search-logs.")
    body = {"size": PAGE, "sort": ["_doc"], "query": query or {"match_all": {}}, "_source": fields or True}
    reply = engine.request("POST", f"/{quote(index, safe='*,')}/_search?scroll=5m", body, allow=[404])
    if not reply or "_scroll_id" not in reply:
        raise ForetypeError(f"The engine has no index named {index}.")
    expected, found = reply["hits"]["total"]["value"], 0
    try:
        require_complete(reply, index)
        while page := reply["hits"]["hits"]:
            found += len(page)
            yield from page
            reply = engine.request(
                "POST", "/_search/scroll", {"scroll": "5m", "scroll_id": reply["_scroll_id"]}
            )
            require_complete(reply, index)
        # If a reply is lost and its request is sent again, the engine answers with the page after.
        if found != expected:
            raise EngineError(
                f"The engine sent {found:,} of the {expected:,} documents of {index}. Run the command again."
            )
    finally:
        with suppress(EngineError):  # It expires by itself.
            engine.request("DELETE", "/_search/scroll", {"scroll_id": reply["_scroll_id"]})
