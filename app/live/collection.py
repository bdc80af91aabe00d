"""One live version as a worker serves it. Any change makes a new object, so no reply mixes two states."""

from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial

from app.activity.histories import History
from app.backend import Backend
from app.fallback.visit import Visit
from app.http import Problem, Reply
from app.loaded import Loaded
from app.overlays import Overlays, block_filter
from app.suggester import Answer, Query, Search
from core.cache import Cache
from core.ranking import Allowed
from core.rules import Rules
from core.tokens import Caller
from core.trends import Trend
from engine.client import EngineError
from engine.completion import Option, Question, complete

CACHE_BYTES = 32 << 20


class Collection:
    """A version with the rules and trends of the collection whose alias names it."""

    def __init__(
        self,
        backend: Backend,
        name: str,
        index: str,
        loaded: Loaded,
        rules: Rules,
        trends: tuple[Trend, ...] = (),
        unblocked: Allowed | None = None,
    ) -> None:
        self.name, self.index, self.version = name, index, index.rpartition(".")[2]
        self.loaded, self.rules, self.trends = loaded, rules, trends
        self._backend, self._deadline = backend, backend.settings.deadline_seconds
        self.max_age = backend.settings.max_age_seconds
        self.replies: Cache[tuple[bytes, Reply]] = Cache(CACHE_BYTES)  # public ones, each with its ETag
        self._unblocked = unblocked or block_filter(rules, loaded.manifest)
        self._overlays = Overlays(loaded, rules, trends)

    def under(self, rules: Rules, trends: tuple[Trend, ...]) -> "Collection":
        if rules is self.rules and trends == self.trends:
            return self
        unblocked = self._unblocked if rules is self.rules else None  # It remembers its verdicts.
        return Collection(self._backend, self.name, self.index, self.loaded, rules, trends, unblocked)

    def require_public(self) -> None:
        if self.loaded.manifest.needs_token:
            raise Problem(
                401,
                f"This collection answers only to a token. Mint one with `foretype token -c {self.name} --user NAME`.",
            )

    def answer(self, query: Query, visit: Visit | None = None, caller: Caller | None = None) -> Answer:
        visit = visit or Visit()
        if visit.layer == "cache":
            visit.layer = "table"
        # Started first and awaited last, so that a slow history takes no time from the suggestions.
        histories = self._backend.histories
        coming = visit.start("history", partial(histories.fetch, self.name, caller.user)) if caller else None
        ask = partial(self._ask, visit, bool(caller or query.scopes))
        search = Search(self.loaded, query, self._unblocked)
        found = search.answer(ask)
        visit.degraded |= found.degraded
        history = self._history(coming, visit) if coming else None
        return Answer(self._overlays.apply(found.suggestions, query, search.typed, history), visit.degraded)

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
