"""Finds the top K. Every restriction applies before the cut, and a scan ends when no entry can beat the K-th."""

import cython
from cython.cimports.core.index.scan import Scan, View, exact, holds
from cython.cimports.suggest.kernel.judge import INSIDE, Judge
from cython.cimports.suggest.kernel.rewrites import AS_TYPED, NEVER, Ranges, Rewrite
from cython.cimports.suggest.kernel.top import Hit, Top

from suggest.profile import PROFILE

_MATCHES = ("words", "words", "abbreviation", "typo", "layout", "partial")  # by the gravest liberty
_WORK_PER_ENTRY = cython.declare(cython.int, 20)  # for fetching its words from memory
_MOST_NEEDS = cython.declare(cython.int, 4)  # the length of `Scan.needed`
_OTHER_ACCENTS = cython.declare(cython.double, exact(PROFILE.other_accents))
_NOTHING_MORE = cython.declare(cython.double, exact(PROFILE.nothing_more))


@cython.final
@cython.cclass
class _Completions(Scan):
    """The entries with a text or an alias that starts as typed."""

    top: Top
    rewrite: Rewrite
    folded: str
    only_own: cython.bint
    first: cython.uint  # the keys that start with the folded text
    end: cython.uint
    longer: cython.uint  # the first of those that adds to a text which was typed with a space after it
    accented_first: cython.uint
    accented_end: cython.uint
    other_accents: cython.double

    @cython.cfunc
    @cython.exceptval(-1, check=True)
    def is_hopeless(self, entry: cython.uint) -> cython.bint:
        return not self.top.admits(self.segment.popularities[entry] + self.view.offset, self.view, entry)

    @cython.cfunc
    @cython.exceptval(-1, check=True)
    def take(self, entry: cython.uint) -> cython.int:
        starts = self.segment.starts
        if self.has_ended(entry):
            return 0
        own = starts.held[starts.held_at[entry]]
        is_own: cython.bint = self.first <= own < self.end
        if not (is_own or (not self.only_own and holds(starts, entry, self.first, self.end))):
            return 0
        accents = self.other_accents
        if accents and holds(starts, entry, self.accented_first, self.accented_end):
            accents = 0
        if accents and self.only_own:
            return 0
        ending: cython.double = _NOTHING_MORE if self.first <= own < self.longer else 0
        score: cython.double = self.segment.popularity(entry) + self.view.offset - accents - ending
        hit: Hit = self.top.hit_for(self.view, entry, score)
        if hit is not None:
            hit.matched("prefix", self.rewrite, True, is_own).start = self.folded
            hit.start_costs = (
                (("other accents", accents), ("nothing more", ending)) if accents or ending else ()
            )
            self.top.add(hit)
        return 0


def complete(
    top: Top,
    views: list[View],
    folded: str,
    accented: str = "",
    rewrite: Rewrite | None = None,
    only_own: cython.bint = False,
    is_whole: cython.bint = False,
) -> None:
    """`rewrite` serves to highlight aliases and other spellings.

    `only_own` leaves those out, and other accents too. `is_whole` leaves out longer texts.
    """
    view: View
    for view in views:
        segment = view.segment
        if not (segment.size and top.admits(segment.popularity(0) + view.offset, view, 0)):
            continue
        starts, key = segment.starts, f"{view.locale}|{folded}{' ' if is_whole else ''}".encode()
        first, end = starts.keys.find(key, not is_whole)
        if first == end:
            continue
        scan: _Completions = _Completions.__new__(_Completions)
        scan.view, scan.segment, scan.cutoff, scan.top = view, segment, segment.size, top
        scan.rewrite, scan.folded, scan.only_own, scan.first, scan.end = rewrite, folded, only_own, first, end
        scan.longer = first + (folded.endswith(" ") and starts.keys.raw(first) == key)
        if accented and accented != folded:
            scan.other_accents = _OTHER_ACCENTS
            scan.accented_first, scan.accented_end = starts.keys.find(
                f"{view.locale}|{accented}".encode(), True
            )
        if scan.prefers_accepted(starts.posting_at[end] - starts.posting_at[first]):
            scan.read_accepted()
        else:
            scan.read(starts, first, end)


@cython.final
@cython.cclass
class _Matches(Scan):
    """The entries that hold the terms of a rewrite."""

    top: Top
    judge: Judge
    rewrite: Rewrite
    least_cost: cython.double  # of any match among the postings that are being read
    signatures: cython.ulonglong[32]  # by term

    @cython.cfunc
    @cython.exceptval(-1, check=True)
    def is_hopeless(self, entry: cython.uint) -> cython.bint:
        score = self.segment.popularities[entry] + self.view.offset - self.least_cost
        return self.allowance <= 0 or not self.top.admits(score, self.view, entry)

    @cython.cfunc
    @cython.exceptval(-1, check=True)
    def take(self, entry: cython.uint) -> cython.int:
        judge, signature, lacking = self.judge, self.segment.signatures[entry], 0.0
        for term in range(judge.terms):
            if not signature & self.signatures[term]:
                lacking += self.rewrite.omissions[term]
                if lacking >= NEVER:
                    return 0
        base = self.segment.popularities[entry] + self.view.offset
        if self.has_ended(entry) or base - self.rewrite.cost - lacking < self.top.floor:
            return 0
        cost = judge.cost(entry)
        self.allowance -= _WORK_PER_ENTRY + judge.work
        hit: Hit = self.top.hit_for(self.view, entry, base - cost) if cost < NEVER else None
        if hit is not None:
            is_literal: cython.bint = judge.liberty == AS_TYPED
            kind = "inner" if is_literal and judge.placement == INSIDE else _MATCHES[judge.liberty]
            self.top.add(hit.matched(kind, self.rewrite, is_literal, False))
        return 0

    @cython.cfunc
    def run(self) -> cython.int:
        """Read the postings of the rarest term. If terms may be left out, go on with those that cost less to lack."""
        rewrite, terms = self.rewrite, self.judge.terms
        least: cython.double = 0
        guess: cython.double = NEVER if rewrite.must_guess else 0
        for term in range(terms):
            ranges = self.ranges(term)
            self.signatures[term] = ranges.signature
            least += min(ranges.least_cost, rewrite.omissions[term])
            guess = min(guess, ranges.least_guess, rewrite.omissions[term])
        unread = rewrite.content_words
        while unread and least < NEVER and guess < NEVER:
            term = self.next_term(unread)
            ranges = self.ranges(term)
            self.least_cost = rewrite.cost + max(least, guess)
            if self.is_hopeless(0):
                break
            if self.prefers_accepted(ranges.postings):
                self.cutoff = self.segment.size
                return self.read_accepted()
            self.needs = 0
            for other in range(terms):
                if other != term and rewrite.omissions[other] >= NEVER and self.needs < _MOST_NEEDS:
                    self.needed[self.needs], self.needs = self.signatures[other], self.needs + 1
            least -= min(ranges.least_cost, rewrite.omissions[term])
            number: cython.uint = 0
            while number < ranges.count:
                head = cython.address(ranges.steps[number])
                self.least_cost, self.cutoff = rewrite.cost + max(least + head.cost, guess), self.segment.size
                self.read(self.segment.words, head[head.rarest].first, head[head.rarest].end)
                number += head.words
            least, unread = least + rewrite.omissions[term], unread ^ cython.cast(cython.ulonglong, 1) << term
        return 0

    @cython.cfunc
    def next_term(self, unread: cython.ulonglong) -> cython.int:
        best: cython.int = -1
        for term in range(self.judge.terms):
            if unread >> term & 1:
                gain = self.rewrite.omissions[term] - self.rewrite.omissions[best] if best >= 0 else 1
                if gain > 0 or (gain == 0 and self.ranges(term).postings < self.ranges(best).postings):
                    best = term
        return best

    @cython.cfunc
    @cython.inline
    def ranges(self, term: cython.int) -> Ranges:
        return cython.cast(Ranges, self.judge.ranges[term])


def match(top: Top, views: list[View], rewrite: Rewrite) -> None:
    """Each scan may do half of the work that is left.

    Private segments have no such bound, since how far it reached would depend on the entries of other scopes.
    """
    view: View
    for view in views:
        segment = view.segment
        if segment.size and top.admits(segment.popularity(0) + view.offset - rewrite.cost, view, 0):
            scan: _Matches = _Matches.__new__(_Matches)
            scan.view, scan.segment, scan.top, scan.rewrite = view, segment, top, rewrite
            scan.judge = Judge.__new__(Judge, segment, rewrite)
            scan.allowance = allowance = (
                cython.cast(cython.longlong, 1) << 60 if view.scopes else top.work // 2
            )
            scan.run()
            top.work -= 0 if view.scopes else allowance - max(scan.allowance, 0)
