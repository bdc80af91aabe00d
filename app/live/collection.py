"""One live version as a worker serves it. Any change makes a new object, so no reply mixes two states."""

from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial

from msgspec import Struct

from app.backend import Backend
from app.fallback.context import RequestContext
from app.fallback.crowding import answers_in_full
from app.http import Problem, Reply
from core.cache import Cache
from core.index.names import facet_name
from core.index.shortlist import Shortlist
from core.merchandising import Pin
from core.rules import Rules
from core.tokens import Caller
from core.trends import Trend
from engine.completion import complete
from engine.refusals import EngineError
from suggest.changes import Changes
from suggest.overlays import Overlays
from suggest.query import Query
from suggest.questions import Option, Question
from suggest.score import Suggestion
from suggest.start import start_search


class CachedReply(Struct, gc=False):
    """A public reply."""

    etag: bytes
    reply: Reply


class Collection:
    """A version with the changes, rules and trends of the collection whose alias names it."""

    def __init__(self, backend: Backend, name: str, index: str, overlays: Overlays) -> None:
        self.name, self.index, self.version = name, index, index.rpartition(".")[2]
        self.overlays, self.reader, self.rules = overlays, overlays.reader, overlays.rules
        self.facets = tuple(sorted(self.reader.manifest.row_schema.facets))
        self.published = tuple(map(facet_name, self.reader.manifest.row_schema.data))
        self._backend, self._deadline = backend, backend.settings.deadline_seconds
        self.max_age = backend.settings.max_age_seconds
        self.replies: Cache[CachedReply] = Cache()  # by query string
        self.trends: tuple[Trend, ...] = ()  # as the engine has them, shown or not
        self._pins: list[Pin] | None = None

    def with_overlays(
        self, rules: Rules, trends: tuple[Trend, ...], changes: Changes, now: float
    ) -> "Collection":
        """The same version with these rules, trends and changes."""
        old, pins = self.overlays, rules.pins_at(now)
        if rules is old.rules and changes is old.changes and trends == self.trends and pins == self._pins:
            return self
        overlays = Overlays(self.reader, rules, trends, changes, now, earlier=old)
        later = Collection(self._backend, self.name, self.index, overlays)
        later.trends, later._pins = trends, pins
        return later

    def require_public(self) -> None:
        if self.reader.manifest.needs_token:
            raise Problem(
                401,
                f"This collection answers only to a token. Mint one with `foretype token -c {self.name} --user NAME`.",
            )

    def answer(self, query: Query, context: RequestContext, caller: Caller | None = None) -> list[Suggestion]:
        """If the engine is needed and does not answer, the context is marked as degraded."""
        if context.layer == "cache":
            context.layer = "table"
        # Started first and awaited last, so that a slow history takes no time from the suggestions.
        histories = self._backend.histories
        coming = (
            context.start(("history", self.name), partial(histories.fetch, self.name, caller.user))
            if caller
            else None
        )
        search, answers = start_search(self.overlays, query), None
        if search.questions:
            ask = partial(self._ask, context, bool(caller or query.scopes))
            try:
                answers = answers_in_full(ask, search.questions, query.size)
            except EngineError:
                context.degraded = True
        return search.finish(answers, self._history(coming, context) if coming else None)

    def _history(self, coming: Future[Shortlist], context: RequestContext) -> Shortlist | None:
        try:
            history = context.wait(coming, self._deadline)
        except EngineError:
            context.degraded = True
            return None
        return history if history.texts else None

    def _ask(
        self, context: RequestContext, private: bool, questions: Sequence[Question]
    ) -> list[list[Option]]:
        backend = self._backend
        context.layer = "engine"
        call = partial(complete, backend.engine, self.index, questions, self._deadline)
        start = (
            partial(backend.calls.submit, call)
            if private
            else partial(backend.answer_cache.fetch, self.index, questions, call)
        )
        return context.wait(context.start((self.index, *questions), start), self._deadline)
