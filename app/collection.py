"""One live version as a worker serves it. A new version is a new object, so no reply mixes two."""

import zlib
from collections.abc import Sequence
from typing import Any, NoReturn

import orjson

from app.cache import Cache
from app.overlays import block_filter, pinned, put_first
from app.parameters import parse, query_of
from app.questions import Ask
from app.replies import CORS, JSON, NO_STORE, PRIVATE, VARY, Problem, Reply, with_body
from app.suggester import Answer, Loaded, Query, Search
from core.ranking import correction
from core.rules import Rules
from core.settings import Settings
from core.tokens import Caller
from engine.client import Engine
from engine.completion import Option, Question, complete

CACHE_BYTES = 48 << 20


class WouldWaitError(Exception):
    """The answer needs the engine, and the caller asked not to wait for it."""


class Collection:
    def __init__(self, settings: Settings, engine: Engine, index: str, loaded: Loaded, rules: Rules) -> None:
        self.index, self.version = index, index.rpartition(".")[2]
        self.loaded, self.rules = loaded, rules
        self._settings, self._engine = settings, engine
        self._allowed = block_filter(rules, loaded.manifest)
        self._cache: Cache[Reply] = Cache(CACHE_BYTES)
        # One tag serves every URL, since a URL's reply changes only with the version or the rules.
        self._tag = b'"%s-%08x"' % (self.version.encode(), zlib.crc32(rules.model_dump_json().encode()))
        self._caching = (
            (b"cache-control", b"public, max-age=%d" % settings.max_age_seconds),
            (b"etag", b"W/" + self._tag),
            *CORS,
            *VARY,
        )

    def under(self, rules: Rules) -> "Collection":
        """The same version with other rules, and so with an empty cache."""
        return Collection(self._settings, self._engine, self.index, self.loaded, rules)

    def member_reply(self, query_string: bytes, caller: Caller, *, wait: bool) -> Reply:
        """It neither reads nor fills the cache that everyone shares."""
        query = query_of(parse(query_string), self.loaded.manifest, caller.scopes)
        return with_body(
            200, JSON + CORS + PRIVATE, orjson.dumps(self.body(query, self.answer(query, wait=wait)))
        )

    def public_reply(self, query_string: bytes, if_none_match: bytes, *, wait: bool) -> Reply:
        reply = self._cache.get(query_string)
        if reply is None:
            if self.loaded.manifest.needs_token:
                raise Problem(401, "This collection answers only to a token. Mint one with `foretype token`.")
            query = query_of(parse(query_string), self.loaded.manifest)
            answer = self.answer(query, wait=wait)
            body = orjson.dumps(self.body(query, answer))
            if answer.degraded:
                return with_body(200, JSON + CORS + NO_STORE, body)
            reply = with_body(200, JSON + self._caching, body)
            self._cache.put(query_string, reply, len(body))
        return Reply(304, self._caching, b"") if self._tag in if_none_match else reply

    def answer(self, query: Query, *, wait: bool = True) -> Answer:
        ask: Ask = self._ask if wait else _refuse
        answer = Search(self.loaded, query, self._allowed).answer(ask)
        if self.rules.pins and (pins := pinned(self.rules, self.loaded.table, query)):
            return answer._replace(suggestions=put_first(pins, answer.suggestions, query.size))
        return answer

    def body(self, query: Query, answer: Answer) -> dict[str, Any]:
        meant = correction(answer.suggestions)
        body = {
            "query": query.text,
            "correction": None if meant is None or self.rules.blocks_text(meant) else meant,
            "version": self.version,
            "suggestions": [suggestion.public() for suggestion in answer.suggestions],
        }
        return {**body, "degraded": True} if answer.degraded else body

    def _ask(self, questions: Sequence[Question]) -> list[list[Option]]:
        return complete(self._engine, self.index, questions, self._settings.deadline_seconds)


def _refuse(_: Sequence[Question]) -> NoReturn:
    raise WouldWaitError
