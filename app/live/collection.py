"""One live version as a worker serves it. Any change makes a new object, so no reply mixes two states."""

from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial

from app.backend import Backend
from app.fallback.crowding import answers_in_full
from app.fallback.visit import Visit
from app.http import Problem, Reply
from core.cache import Cache
from core.index.postings import Bitmap
from core.index.shortlist import Shortlist
from core.rules import Rules
from core.tokens import Caller
from core.trends import Trend
from engine.client import EngineError
from engine.completion import complete
from suggest.overlays import Overlays
from suggest.query import Query
from suggest.questions import Option, Question
from suggest.reader import Reader
from suggest.score import Candidate
from suggest.search import Search

CACHE_BYTES = 32 << 20


class Collection:
    """A version with the rules and trends of the collection whose alias names it."""

    def __init__(
        self,
        backend: Backend,
        name: str,
        index: str,
        reader: Reader,
        rules: Rules,
        trends: tuple[Trend, ...] = (),
        blocked: Bitmap | None = None,
    ) -> None:
        self.name, self.index, self.version = name, index, index.rpartition(".")[2]
        self.reader, self.rules, self.trends = reader, rules, trends
        self._backend, self._deadline = backend, backend.settings.deadline_seconds
        self.max_age = backend.settings.max_age_seconds
        self.replies: Cache[tuple[bytes, Reply]] = Cache(CACHE_BYTES)  # public ones, each with its ETag
        self._overlays = Overlays(reader, rules, trends, blocked)

    def under(self, rules: Rules, trends: tuple[Trend, ...]) -> "Collection":
        if rules is self.rules and trends == self.trends:
            return self
        blocked = self._overlays.blocked if rules is self.rules else None
        return Collection(self._backend, self.name, self.index, self.reader, rules, trends, blocked)

    def require_public(self) -> None:
        if self.reader.manifest.needs_token:
            raise Problem(
                401,
                f"This collection answers only to a token. Mint one with `foretype token -c {self.name} --user NAME`.",
            )

    def answer(self, query: Query, visit: Visit, caller: Caller | None = None) -> list[Candidate]:
        """If the engine is needed and does not answer, the visit is marked as degraded."""
        if visit.layer == "cache":
            visit.layer = "table"
        # Started first and awaited last, so that a slow history takes no time from the suggestions.
        histories = self._backend.histories
        coming = visit.start("history", partial(histories.fetch, self.name, caller.user)) if caller else None
        search, answers = Search(self.reader, self._overlays, query), None
        if search.questions:
            ask = partial(self._ask, visit, bool(caller or query.scopes))
            try:
                answers = answers_in_full(ask, list(search.questions), query.size)
            except EngineError:
                visit.degraded = True
        return search.finish(answers, self._history(coming, visit) if coming else None)

    def _history(self, coming: Future[Shortlist], visit: Visit) -> Shortlist | None:
        try:
            history = visit.wait(coming, self._deadline)
        except EngineError:
            visit.degraded = True
            return None
        return history if history.texts else None

    def _ask(self, visit: Visit, private: bool, questions: Sequence[Question]) -> list[list[Option]]:
        backend = self._backend
        visit.layer = "engine"
        call = partial(complete, backend.engine, self.index, questions, self._deadline)
        start = (
            partial(backend.calls.submit, call)
            if private
            else partial(backend.tail.fetch, self.index, questions, call)
        )
        return visit.wait(visit.start((self.index, *questions), start), self._deadline)
