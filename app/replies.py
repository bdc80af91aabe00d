"""A keystroke's HTTP reply: its body, and who may cache it."""

import zlib
from typing import Any

import msgspec

from app.fallback.context import RequestContext
from app.http import CORS, JSON, NO_STORE, OPENSEARCH, PRIVATE, VARY, Reply, with_body
from app.live.collection import CachedReply, Collection
from app.parameters import DEFAULT_OPTIONS, query_of
from core.tokens import Caller
from suggest import reply as shown
from suggest.query import Query
from suggest.ready_lists import find_list
from suggest.score import Candidate

_CACHED_REPLY_BYTES = 550  # less its body
_SHORT_QUERY_BYTES = 7  # A longer one with a ready list comes too seldom to be worth caching.


class _Content(msgspec.Struct, gc=False):
    type_headers: bytes
    body: bytes
    was_ready: bool = False  # whether it is from a ready list


def public_reply(
    collection: Collection, query_string: bytes, if_none_match: bytes, context: RequestContext
) -> Reply:
    cached = collection.replies.get(query_string)
    if not (cached and (cached.generation == collection.generation or _revalidate(cached, collection))):
        collection.require_public()
        content = _content(collection, query_string, None, context)
        if context.degraded:
            return with_body(200, content.type_headers + CORS + NO_STORE, content.body)
        etag = b'"%s-%08x"' % (collection.version.encode(), zlib.crc32(content.body))
        reply = with_body(200, _caching(collection, etag) + content.type_headers, content.body)
        cached = CachedReply(etag, reply, collection.generation, context.validity)
        if not content.was_ready or len(query_string) <= _SHORT_QUERY_BYTES:
            collection.replies.put(query_string, cached, len(content.body) + _CACHED_REPLY_BYTES)
    if if_none_match and cached.etag in if_none_match:
        return Reply(304, _caching(collection, cached.etag), b"")
    return cached.reply


def token_reply(
    collection: Collection, query_string: bytes, caller: Caller, context: RequestContext
) -> Reply:
    """It neither reads nor fills the caches that everyone shares."""
    content = _content(collection, query_string, caller, context)
    return with_body(200, content.type_headers + CORS + PRIVATE, content.body)


def body(
    collection: Collection,
    query: Query,
    suggestions: list[Candidate],
    context: RequestContext,
    *,
    explain: bool = False,
) -> dict[str, Any]:
    meant = shown.correction(query.text, suggestions)
    listed = list(map(shown.public, suggestions))
    if explain:
        listed = [one | {"explain": shown.explain(why)} for one, why in zip(listed, suggestions, strict=True)]
    is_shown = meant is not None and not collection.rules.blocks_text(meant)
    whole = _envelope(collection, query, meant if is_shown else None, listed)
    return {**whole, "degraded": True} if context.degraded else whole


def _envelope(collection: Collection, query: Query, meant: str | None, listed: object) -> dict[str, Any]:
    return {"query": query.text, "correction": meant, "version": collection.version, "suggestions": listed}


def _content(
    collection: Collection, query_string: bytes, caller: Caller | None, context: RequestContext
) -> _Content:
    query, options = query_of(query_string, collection, caller.scopes if caller else ())
    if not caller and options == DEFAULT_OPTIONS and (ready := find_list(collection.overlays, query.text)):
        context.layer = "table"
        context.validity = ready.validity
        whole = _envelope(collection, query, None, msgspec.Raw(ready.suggestions))
        return _Content(JSON, msgspec.json.encode(whole), was_ready=True)
    suggestions = collection.answer(query, context, caller)
    if options.is_for_browser:
        return _Content(
            OPENSEARCH, msgspec.json.encode([query.text, [one.entry.text for one in suggestions]])
        )
    return _Content(JSON, msgspec.json.encode(body(collection, query, suggestions, context)))


def _revalidate(cached: CachedReply, collection: Collection) -> bool:
    if is_right := bool(cached.validity and cached.validity.holds(collection.overlays)):
        cached.generation = collection.generation
    return is_right


def _caching(collection: Collection, tag: bytes) -> bytes:
    return b"etag: W/%s\r\ncache-control: public, max-age=%d\r\n%s%s" % (tag, collection.max_age, CORS, VARY)
