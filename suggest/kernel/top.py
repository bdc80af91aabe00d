"""The best entries so far."""

from __future__ import annotations

from sys import byteorder
from typing import Any

import cython
from cython.cimports.core.index.scan import View, exact
from cython.cimports.suggest.kernel.judge import Judge
from cython.cimports.suggest.kernel.rewrites import LEFT_OUT, NEVER, Rewrite
from msgspec import Raw

from core.index.entries import Entry, place_among_equals
from core.text.terms import Term
from core.text.words import Span
from suggest.profile import PROFILE
from suggest.shown import Shown
from typo.choices import Choice

_WORK = cython.declare(cython.longlong, PROFILE.work)
_REFUSALS = cython.declare(cython.int, PROFILE.unstocked_searches)


class Hit:
    """An entry of a segment that matched. It is used as a `Candidate` is, and reads only what it is asked for."""

    origin = "table"

    def start_as(self, view: View, number: cython.uint, score: cython.double) -> Hit:
        self.view, self.number, self.score, self.merit = view, number, score, score
        self.identity, self.group = view.segment.identities[number], view.segment.groups[number]
        self.slot: Any = "by score"
        return self

    def matched(
        self, match: str, rewrite: Rewrite, is_literal: cython.bint, is_own_start: cython.bint
    ) -> Hit:
        self.match, self.rewrite = match, rewrite
        self.is_literal = is_literal  # whether it holds the typed words themselves, or synonyms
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
        return tuple(
            [pair for pair in (*self.view.costs, *own, ("variant", self.merit - self.score)) if pair[1]]
        )

    @property
    def read_as(self) -> str:
        """The folded text that it matched."""
        if self.start is not None:
            return self.start
        return "".join([one.term.text + typed.gap for typed, one, _ in self.picks()])

    def picks(self) -> list[tuple[Term, Choice, Span | None]]:
        """Each term that it holds, with the choice that matched, and its span in the text unless it is in an alias."""
        judge, found = self.judged(), []
        for term in range(judge.terms):
            if judge.picks[term].liberty != LEFT_OUT:
                column = self.rewrite.columns[term]
                start, end = judge.span(term)
                span = self.view.segment.span_in_text(self.number, start, end) if end else None
                found.append((column.term, column.choices[judge.picks[term].choice], span))
        return found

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
        has_id: cython.bint = b"\n" in segment.keys.raw(self.number)
        reference = (
            cython.cast(object, self.identity).to_bytes(8, byteorder).hex() if has_id else None
        )  # as `Entry.reference` has it
        return Shown(segment.texts.text(self.number), match, spans, reference, Raw(data) if data else None)

    def judged(self) -> Judge:
        if self.judge is None:
            self.judge = Judge.__new__(Judge, self.view.segment, self.rewrite)
        self.judge.cost(self.number)
        return self.judge


class Work:
    """What the scans of one keystroke may still do."""

    def __cinit__(self) -> None:
        self.left, self.refusals_left = _WORK, _REFUSALS

    def unbounded(self) -> Work:
        self.left = cython.cast(cython.longlong, 1) << 50
        return self


class Top:
    """The `size` best hits, in order, and none that is more than `margin` below the best.

    An entry that several lists or scopes hold is there once. Equal scores go by popularity and then by text,
    so the order does not depend on which segment holds an entry.
    A variant of a product pays `variant_cost` for each better one. That never lowers the floor, so it is exact.
    """

    def __init__(
        self,
        size: cython.int,
        work: Work | None = None,
        margin: cython.double = NEVER,
        variant_cost: cython.double = 0,
    ) -> None:
        self.hits: list[Any] = []
        self.size, self.margin, self.variant_cost = size, margin, exact(variant_cost)
        self.floor = -NEVER  # No lower score can enter.
        self.work = Work.__new__(Work) if work is None else work
        self.may_have_equal = False  # whether a text that was to be completed may be an entry as it is
        # If a set is put here, it gains every match in one segment, and none becomes a hit.
        self.every: Any = None
        self.finished = []  # each segment's key for a text that was typed whole, with a space after it

    def admits(self, score: cython.double, view: View, entry: cython.uint) -> cython.bint:
        if score != self.floor or len(self.hits) < self.size:
            return score >= self.floor
        return _wins_a_tie(view, entry, self.hits[self.size - 1])

    def hit_for(self, view: View, entry: cython.uint, score: cython.double) -> Hit | None:
        """None if the entry cannot enter, or the view's check refuses it."""
        if not self.admits(score, view, entry):
            return None
        is_checked: cython.bint = view.checked is not None and view.checked.has(entry)
        if is_checked and not (self.work.refusals_left and view.check(view.segment.entry(entry))):
            self.work.refusals_left = max(self.work.refusals_left - 1, 0)
            return None
        if self.every is not None:
            self.every.add(entry)
            return None
        return cython.cast(Hit, Hit.__new__(Hit)).start_as(view, entry, score)

    def add(self, hit: Hit) -> cython.int:
        hits: list = self.hits
        at: cython.Py_ssize_t
        for at in range(len(hits)):
            same: Hit = hits[at]
            if same.identity == hit.identity:
                if hit.merit < same.merit or (
                    hit.merit == same.merit and not _wins_a_tie(hit.view, hit.number, same)
                ):
                    return 0
                del hits[at]
                break
        if hit.group and self.variant_cost:
            for variant in self.with_variants(hit):
                _insert(hits, variant)
        else:
            _insert(hits, hit)
        self.floor = cython.cast(Hit, hits[0]).score - self.margin
        while len(hits) > self.size or cython.cast(Hit, hits[len(hits) - 1]).score < self.floor:
            hits.pop()
        if len(hits) == self.size:
            self.floor = cython.cast(Hit, hits[self.size - 1]).score
        return 0

    def with_variants(self, hit: Hit) -> list:
        """Take its variants out of the list, and score them all anew."""
        variants = [hit]
        for at in range(len(self.hits) - 1, -1, -1):
            if cython.cast(Hit, self.hits[at]).group == hit.group:
                other: Hit = self.hits.pop(at)
                other.score = other.merit
                _insert(variants, other)
        for at in range(len(variants)):
            cython.cast(Hit, variants[at]).score -= at * self.variant_cost
        return variants


@cython.cfunc
def _insert(hits: list, hit: Hit) -> cython.int:
    at = len(hits)
    while at:
        other: Hit = hits[at - 1]
        if hit.score < other.score or (
            hit.score == other.score and not _wins_a_tie(hit.view, hit.number, other)
        ):
            break
        at -= 1
    hits.insert(at, hit)
    return 0


@cython.cfunc
def _wins_a_tie(view: View, entry: cython.uint, other: Hit) -> cython.bint:
    segment, others = view.segment, other.view.segment
    if segment is others:
        return entry < other.number
    if segment.popularity(entry) != others.popularity(other.number):
        return segment.popularity(entry) > others.popularity(other.number)
    if segment.lengths[entry] != others.lengths[other.number]:
        return segment.lengths[entry] < others.lengths[other.number]
    return _among_equals(segment.key(entry).decode()) < _among_equals(other.key)


def _among_equals(key: str) -> tuple[str, str]:
    return place_among_equals(key.partition("\n")[0]), key


def without(suggestions: list[Any], taken: Any) -> list[Any]:
    """The others. Two hits are told apart without reading their keys."""
    if isinstance(taken, Hit) and all([isinstance(one, Hit) for one in suggestions]):
        return [
            one for one in suggestions if cython.cast(Hit, one).identity != cython.cast(Hit, taken).identity
        ]
    return [one for one in suggestions if one.key != taken.key]
