"""One worker's whole state, and the answer to a keystroke."""

import os
import threading
from functools import partial

from app.activity import trendwatch
from app.activity.intake import Intake
from app.backend import Backend
from app.callers import Callers
from app.counters import NODE, Counters
from app.fallback.context import RequestContext
from app.http import IN_EXPERIMENT, Problem, Reply
from app.live.collection import Collection
from app.live.collections import LiveCollections
from app.parameters import split_bucket
from app.replies import public_reply, token_reply
from app.sections import Answer, sections_reply
from core.cache import BUDGET
from core.settings import Settings
from engine.connection import connect

ENGINE_SECONDS = 10.0  # for the calls that set no shorter limit: downloads, and the admin's
FIRST_LOAD_SECONDS = 10.0  # well within the 30 s after which gunicorn ends a silent worker


class Node:
    """All that one worker knows: its collections, its callers and its ways to the engine."""

    def __init__(self, settings: Settings) -> None:
        BUDGET.max_bytes = settings.cache_budget
        self.settings, self.callers = settings, Callers(settings)
        self._start({})
        # With `gunicorn --preload` this runs before the fork, which no thread or connection survives.
        os.register_at_fork(after_in_child=lambda: self._start(self.live.collections))
        self.live.settled.wait(FIRST_LOAD_SECONDS)

    def suggest(
        self,
        name: str,
        query_string: bytes,
        if_none_match: bytes,
        authorization: bytes,
        context: RequestContext,
    ) -> Reply:
        """With no name, it answers a request for sections."""
        try:
            bucket, query_string = (
                split_bucket(query_string) if b"bucket=" in query_string else (None, query_string)
            )
            if not name:
                return self._sections(query_string, bucket, if_none_match, authorization, context)
            collection, trial = self._collection(name, bucket)
            if authorization and (caller := self.callers.identify(name, authorization)):
                reply = token_reply(collection, query_string, caller, context)
            else:
                reply = public_reply(collection, query_string, if_none_match, context)
        except Problem as problem:
            return problem.reply()
        self.counters.observe(name, context)
        return Reply(reply.status, reply.headers + IN_EXPERIMENT, reply.body) if trial else reply

    def _collection(self, name: str, bucket: int | None) -> tuple[Collection, bool]:
        """The version for that bucket, and whether an experiment is running."""
        collection, trial = self.live.get(name), self.live.trials.served.get(name)
        return (
            trial.collection if trial and bucket is not None and bucket < trial.share else collection,
            bool(trial),
        )

    def _sections(
        self,
        query_string: bytes,
        bucket: int | None,
        if_none_match: bytes,
        authorization: bytes,
        context: RequestContext,
    ) -> Reply:
        trials: dict[str, bool] = {}  # by each collection that answered

        def answer(name: str, own_query: bytes) -> Answer:
            # A token that is bad refuses the whole request. One for other collections only does not open this one.
            caller = (
                self.callers.identify(name, authorization, may_be_for_others=True) if authorization else None
            )
            context.degraded = False
            try:
                collection, trials[name] = self._collection(name, bucket)
                if caller:
                    return Answer(token_reply(collection, own_query, caller, context), False)
                return Answer(public_reply(collection, own_query, b"", context), not context.degraded)
            except Problem as problem:
                return Answer(problem.reply(), problem.status < 500)

        has_token = authorization[:7].lower() == b"bearer "
        reply = sections_reply(query_string, if_none_match, has_token, self.settings.max_age_seconds, answer)
        for name in trials:
            self.counters.observe(name, context)
        return (
            Reply(reply.status, reply.headers + IN_EXPERIMENT, reply.body) if any(trials.values()) else reply
        )

    def _start(self, inherited: dict[str, Collection]) -> None:
        self.counters = Counters(self.settings)
        on_error = partial(self.counters.add, NODE, "engine_errors")
        self.backend = Backend(self.settings, connect(self.settings, ENGINE_SECONDS), on_error)
        self.live = LiveCollections(self.backend, inherited)
        self.intake = Intake(self.backend, self.live, self.counters)
        for work in (self.live.follow, partial(trendwatch.watch, self.backend, self.live)):
            threading.Thread(target=work, daemon=True).start()
        if keys := self.callers.provider_keys:
            threading.Thread(target=keys.follow, daemon=True).start()
