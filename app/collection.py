"""One live version as a worker serves it. Any change makes a new object, so no reply mixes two states."""

import zlib
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

import msgspec

from app.backend import Backend
from app.cache import Cache
from app.histories import History
from app.loaded import Loaded
from app.overlays import Overlays, block_filter
from app.parameters import parse, query_of, wants_opensearch
from app.replies import CORS, JSON, NO_STORE, OPENSEARCH, PRIVATE, VARY, Problem, Reply, with_body
from app.suggester import Answer, Query, Search
from app.visit import Visit
from core.ranking import Allowed, correction
from core.rules import Rules
from core.tokens import Caller
from core.trends import Trend
from engine.client import EngineError
from engine.completion import Option, Question, complete

CACHE_BYTES = 32 << 20
_REPLY_BYTES = 450  # a cached reply, less its body


class Collection:
    def __init__(
        self,
        backend: Backend,
        index: str,
        loaded: Loaded,
        rules: Rules,
        trends: tuple[Trend, ...] = (),
        allowed: Allowed | None = None,
    ) -> None:
        self.index, (self.name, self.version) = index, index.split(".")[-2:]
        self.loaded, self.rules, self.trends = loaded, rules, trends
        self._backend, self._deadline = backend, backend.settings.deadline_seconds
        self._allowed = allowed or block_filter(rules, loaded.manifest)
        self._overlays = Overlays(loaded, rules, trends)
        self._cache: Cache[Reply] = Cache(CACHE_BYTES)
        self._caching = (
            b"cache-control: public, max-age=%d\r\n" % backend.settings.max_age_seconds + CORS + VARY
        )

    def under(self, rules: Rules, trends: tuple[Trend, ...]) -> "Collection":
        if rules is self.rules and trends == self.trends:
            return self
        verdicts = self._allowed if rules is self.rules else None
        return Collection(self._backend, self.index, self.loaded, rules, trends, verdicts)

    def require_public(self) -> None:
        if self.loaded.manifest.needs_token:
            raise Problem(401, "This collection answers only to a token. Mint one with `foretype token`.")

    def public_reply(self, query_string: bytes, if_none_match: bytes, visit: Visit) -> Reply:
        reply = self._cache.get(query_string)
        if reply is None:
            self.require_public()
            kind, body = self._content(query_string, None, visit)
            if visit.degraded:
                return with_body(200, kind + CORS + NO_STORE, body)
            etag = b'etag: W/"%s-%08x"\r\n' % (self.version.encode(), zlib.crc32(body))
            reply = with_body(200, etag + self._caching + kind, body)
            self._cache.put(query_string, reply, len(body) + _REPLY_BYTES)
        if if_none_match and (tag := b'"%s"' % reply.headers.split(b'"')[1]) in if_none_match:
            return Reply(304, b"etag: W/%s\r\n%s" % (tag, self._caching), b"")
        return reply

    def member_reply(self, query_string: bytes, caller: Caller, visit: Visit) -> Reply:
        """It neither reads nor fills the caches that everyone shares."""
        kind, body = self._content(query_string, caller, visit)
        return with_body(200, kind + CORS + PRIVATE, body)

    def answer(self, query: Query, visit: Visit | None = None, caller: Caller | None = None) -> Answer:
        visit = visit or Visit()
        if visit.layer == "cache":
            visit.layer = "table"
        # Started first and awaited last, so that a slow history takes no time from the suggestions.
        fetch = self._backend.histories.fetch
        coming = visit.start("history", partial(fetch, self.name, caller.user)) if caller else None
        ask = partial(self._ask, visit, bool(caller or query.scopes))
        found = Search(self.loaded, query, self._allowed).answer(ask)
        visit.degraded |= found.degraded
        history = self._history(coming, visit) if coming else None
        return Answer(self._overlays.apply(found.suggestions, query, history), visit.degraded)

    def body(self, query: Query, answer: Answer, *, explain: bool = False) -> dict[str, Any]:
        meant = correction(answer.suggestions)
        body = {
            "query": query.text,
            "correction": None if meant is None or self.rules.blocks_text(meant) else meant,
            "version": self.version,
            "suggestions": [
                one.public() | {"explain": one.explain()} if explain else one.public()
                for one in answer.suggestions
            ],
        }
        return {**body, "degraded": True} if answer.degraded else body

    def _content(self, query_string: bytes, caller: Caller | None, visit: Visit) -> tuple[bytes, bytes]:
        parameters = parse(query_string)
        query = query_of(parameters, self.loaded.manifest, caller.scopes if caller else ())
        for_browser = wants_opensearch(parameters)
        answer = self.answer(query, visit, caller)
        if for_browser:
            return OPENSEARCH, msgspec.json.encode(
                [query.text, [one.entry.text for one in answer.suggestions]]
            )
        return JSON, msgspec.json.encode(self.body(query, answer))

    def _history(self, coming: Future[History], visit: Visit) -> History | None:
        try:
            history = visit.wait(coming, self._deadline)
        except EngineError:
            visit.degraded = True
            return None
        return history if history.texts else None

    def _ask(self, visit: Visit, private: bool, questions: Sequence[Question]) -> list[list[Option]]:
        backend, visit.layer = self._backend, "engine"
        call = partial(complete, backend.engine, self.index, questions, self._deadline)
        start = (
            partial(backend.calls.submit, call)
            if private
            else partial(backend.tail.fetch, self.index, questions, call)
        )
        return visit.wait(visit.start((self.index, *questions), start), self._deadline)
