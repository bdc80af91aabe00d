"""A keystroke's HTTP reply: its body, and who may cache it."""

import zlib

import msgspec

from app.fallback.context import RequestContext
from app.http import CORS, JSON, NO_STORE, OPENSEARCH, PRIVATE, VARY, Reply, with_body
from app.live.collection import CachedReply, Collection
from app.parameters import query_of
from core.tokens import Caller
from suggest.query import Query
from suggest.reply import correction, explain
from suggest.score import Suggestion

_CACHED_REPLY_BYTES = 550  # less its body


def public_reply(
    collection: Collection, query_string: bytes, if_none_match: bytes, context: RequestContext
) -> Reply:
    if not (cached := collection.replies.get(query_string)):
        collection.require_public()
        type_headers, content = _content(collection, query_string, None, context)
        if context.degraded:
            return with_body(200, type_headers + CORS + NO_STORE, content)
        etag = b'"%s-%08x"' % (collection.version.encode(), zlib.crc32(content))
        cached = CachedReply(etag, with_body(200, _caching(collection, etag) + type_headers, content))
        collection.replies.put(query_string, cached, len(content) + _CACHED_REPLY_BYTES)
    if if_none_match and cached.etag in if_none_match:
        return Reply(304, _caching(collection, cached.etag), b"")
    return cached.reply


def token_reply(
    collection: Collection, query_string: bytes, caller: Caller, context: RequestContext
) -> Reply:
    """It neither reads nor fills the caches that everyone shares."""
    type_headers, content = _content(collection, query_string, caller, context)
    return with_body(200, type_headers + CORS + PRIVATE, content)


def body(
    collection: Collection,
    query: Query,
    suggestions: list[Suggestion],
    context: RequestContext,
    *,
    explains: bool = False,
) -> bytes:
    listed = [one.shown() for one in suggestions]
    if explains:
        for shown, why in zip(listed, suggestions, strict=True):
            shown.explain = explain(why)
    if (meant := correction(query.text, suggestions)) and collection.rules.blocks_text(meant):
        meant = None
    whole = {"query": query.text, "correction": meant, "version": collection.version, "suggestions": listed}
    return msgspec.json.encode({**whole, "degraded": True} if context.degraded else whole)


def _content(
    collection: Collection, query_string: bytes, caller: Caller | None, context: RequestContext
) -> tuple[bytes, bytes]:
    """The headers that give its type, and the body."""
    query, options = query_of(query_string, collection, caller.scopes if caller else ())
    suggestions = collection.answer(query, context, caller)
    if options.is_for_browser:
        return OPENSEARCH, msgspec.json.encode([query.text, [one.text for one in suggestions]])
    return JSON, body(collection, query, suggestions, context)


def _caching(collection: Collection, tag: bytes) -> bytes:
    return b"etag: W/%s\r\ncache-control: public, max-age=%d\r\n%s%s" % (tag, collection.max_age, CORS, VARY)
