"""The best entries so far."""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.core.index.scan import View
from cython.cimports.suggest.kernel.judge import Judge
from cython.cimports.suggest.kernel.rewrites import LEFT_OUT, NEVER, Rewrite
from msgspec import Raw

from core.index.entries import Entry
from suggest.profile import PROFILE
from suggest.shown import Shown

_WORK = cython.declare(cython.longlong, PROFILE.work)


class Hit:
    """An entry of a segment that matched. It is used as a `Candidate` is, and reads only what it is asked for."""

    origin = "table"

    def start_as(self, view: View, number: cython.uint, score: cython.double) -> Hit:
        self.view, self.number, self.score = view, number, score
        self.identity = view.segment.identities[number]
        self.slot: Any = "by score"
        return self

    def matched(
        self, match: str, rewrite: Rewrite, is_literal: cython.bint, is_own_start: cython.bint
    ) -> Hit:
        self.match, self.rewrite = match, rewrite
        self.is_literal = is_literal  # whether it holds the typed words themselves
        self.is_own_start = is_own_start  # whether its own text starts with the typed one, letter for letter
        return self

    @property
    def entry(self) -> Entry:
        return self.view.segment.entry(self.number)

    @property
    def text(self) -> str:
        return self.view.segment.texts.text(self.number)

    @property
    def key(self) -> str:
        return self.view.segment.key(self.number).decode()

    @property
    def popularity(self) -> float:
        return self.view.segment.popularity(self.number) + self.view.scale

    @property
    def costs(self) -> tuple[tuple[str, float], ...]:
        own = self.start_costs if self.start is not None else self.judged().named_costs()
        return tuple([pair for pair in (*self.view.costs, *own) if pair[1]])

    @property
    def read_as(self) -> str:
        """The folded text that it matched."""
        if self.start is not None:
            return self.start
        judge, words, text = self.judged(), self.view.segment.words, ""
        for term in range(judge.terms):
            pick, column = judge.picks[term], self.rewrite.columns[term]
            if pick.liberty != LEFT_OUT:
                run, before = "", pick.first
                for at in range(pick.first, pick.last):
                    if at == pick.first or (judge.follows(before, at) and judge.follows(at, pick.last)):
                        run, before = f"{run}{words.keys.text(words.held[at])[1:]} ", at
                run += words.keys.text(words.held[pick.last])[1:][: pick.letters or None]
                text += (run if pick.cost else column.term.text) + column.term.gap
        return text

    def spans(self) -> list[tuple[int, int]]:
        """Where the terms lie in its text. One that was left out, or found in an alias, has no span."""
        judge, segment = self.judged(), self.view.segment
        folded = [judge.span(term) for term in range(judge.terms)]
        return [segment.span_in_text(self.number, start, end) for start, end in folded if end]

    def shown(self) -> Shown:
        segment, match = self.view.segment, self.match
        spans: list = []
        if self.is_own_start:
            letters: cython.uint = (
                len(self.start) - (self.start[len(self.start) - 1] == " ") if self.start else 0
            )
            if letters:
                spans = [segment.span_in_text(self.number, 0, letters)]
        elif self.rewrite is not None:
            judge = self.judged()
            spans = judge.highlights() if judge.least < NEVER else []
        if not (spans or self.is_own_start) and match in ("prefix", "inner", "words") and self.entry.aliases:
            match = "alias"
        data = segment.data.raw(self.number) if segment.data.letters.shape[0] else b""
        return Shown(segment.texts.text(self.number), match, spans, Raw(data) if data else None)

    def judged(self) -> Judge:
        if self.judge is None:
            self.judge = Judge.__new__(Judge, self.view.segment, self.rewrite)
        self.judge.cost(self.number)
        return self.judge


class Work:
    """What the scans of one keystroke may still do."""

    def __cinit__(self) -> None:
        self.left = _WORK


class Top:
    """The `size` best hits, in order, and none that is more than `margin` below the best.

    An entry that several lists or scopes hold is there once. Equal scores go by popularity and then by text,
    so the order does not depend on which segment holds an entry.
    """

    def __init__(self, size: cython.int, work: Work | None = None, margin: cython.double = NEVER) -> None:
        self.hits: list[Any] = []
        self.size, self.margin = size, margin
        self.floor = -NEVER  # No lower score can enter.
        self.work = Work.__new__(Work) if work is None else work
        self.may_have_equal = False  # whether a text that was to be completed may be an entry as it is
        self.finished = []  # each segment's key for a text that was typed whole, with a space after it

    def admits(self, score: cython.double, view: View, entry: cython.uint) -> cython.bint:
        if score != self.floor or len(self.hits) < self.size:
            return score >= self.floor
        return _precedes(score, view, entry, self.hits[self.size - 1])

    def hit_for(self, view: View, entry: cython.uint, score: cython.double) -> Hit | None:
        """None if the entry cannot enter, or the view's check refuses it."""
        if not self.admits(score, view, entry):
            return None
        if view.checked is not None and view.checked.has(entry) and not view.check(view.segment.entry(entry)):
            return None
        return cython.cast(Hit, Hit.__new__(Hit)).start_as(view, entry, score)

    def add(self, hit: Hit) -> cython.int:
        hits: list = self.hits
        at: cython.Py_ssize_t
        for at in range(len(hits)):
            if cython.cast(Hit, hits[at]).identity == hit.identity:
                if not _precedes(hit.score, hit.view, hit.number, hits[at]):
                    return 0
                del hits[at]
                break
        at = len(hits)
        while at and _precedes(hit.score, hit.view, hit.number, hits[at - 1]):
            at -= 1
        hits.insert(at, hit)
        self.floor = cython.cast(Hit, hits[0]).score - self.margin
        while len(hits) > self.size or cython.cast(Hit, hits[len(hits) - 1]).score < self.floor:
            hits.pop()
        if len(hits) == self.size:
            self.floor = cython.cast(Hit, hits[self.size - 1]).score
        return 0


@cython.cfunc
def _precedes(score: cython.double, view: View, entry: cython.uint, other: Hit) -> cython.bint:
    if score != other.score:
        return score > other.score
    segment, others = view.segment, other.view.segment
    if segment is others:
        return entry < other.number
    if segment.popularity(entry) != others.popularity(other.number):
        return segment.popularity(entry) > others.popularity(other.number)
    return segment.key(entry) < others.key(other.number)


def without(suggestions: list[Any], taken: Any) -> list[Any]:
    """The others. Two hits are told apart without reading their keys."""
    if isinstance(taken, Hit) and all([isinstance(one, Hit) for one in suggestions]):
        return [
            one for one in suggestions if cython.cast(Hit, one).identity != cython.cast(Hit, taken).identity
        ]
    return [one for one in suggestions if one.key != taken.key]
