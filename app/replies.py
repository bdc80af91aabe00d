"""A keystroke's HTTP reply: its body, and who may cache it."""

import zlib
from typing import Any

import msgspec

from app.fallback.visit import Visit
from app.http import CORS, JSON, NO_STORE, OPENSEARCH, PRIVATE, VARY, Reply, with_body
from app.live.collection import Collection
from app.parameters import query_of
from core.tokens import Caller
from suggest import reply as shown
from suggest.query import Query
from suggest.score import Candidate


def public_reply(collection: Collection, query_string: bytes, if_none_match: bytes, visit: Visit) -> Reply:
    if cached := collection.replies.get(query_string):
        tag, reply, _, _ = cached
    else:
        collection.require_public()
        kind, content = _content(collection, query_string, None, visit)
        if visit.degraded:
            return with_body(200, kind + CORS + NO_STORE, content)
        tag = b'"%s-%08x"' % (collection.version.encode(), zlib.crc32(content))
        reply = with_body(200, _caching(collection, tag) + kind, content)
        collection.replies.put(query_string, tag, reply, collection.generation, visit.threshold)
    return Reply(304, _caching(collection, tag), b"") if tag in if_none_match else reply


def member_reply(collection: Collection, query_string: bytes, caller: Caller, visit: Visit) -> Reply:
    """It neither reads nor fills the caches that everyone shares."""
    kind, content = _content(collection, query_string, caller, visit)
    return with_body(200, kind + CORS + PRIVATE, content)


def body(
    collection: Collection, query: Query, suggestions: list[Candidate], visit: Visit, *, explain: bool = False
) -> dict[str, Any]:
    meant = shown.correction(query.text, suggestions)
    whole = {
        "query": query.text,
        "correction": None if meant is None or collection.rules.blocks_text(meant) else meant,
        "version": collection.version,
        "suggestions": [
            shown.public(one) | {"explain": shown.explain(one)} if explain else shown.public(one)
            for one in suggestions
        ],
    }
    return {**whole, "degraded": True} if visit.degraded else whole


def _content(
    collection: Collection, query_string: bytes, caller: Caller | None, visit: Visit
) -> tuple[bytes, bytes]:
    """The headers that name its type, and the body."""
    query, options = query_of(query_string, collection.facets, caller.scopes if caller else ())
    suggestions = collection.answer(query, visit, caller)
    if options.is_for_browser:
        return OPENSEARCH, msgspec.json.encode([query.text, [one.entry.text for one in suggestions]])
    return JSON, msgspec.json.encode(body(collection, query, suggestions, visit))


def _caching(collection: Collection, tag: bytes) -> bytes:
    return b"etag: W/%s\r\ncache-control: public, max-age=%d\r\n%s%s" % (tag, collection.max_age, CORS, VARY)
