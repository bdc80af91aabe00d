"""Finds the top K. Every restriction applies before the cut, and a scan ends when no entry can beat the K-th."""

import cython
from cython.cimports.core.index.scan import Scan, View, exact, holds
from cython.cimports.suggest.kernel.judge import INSIDE, Judge
from cython.cimports.suggest.kernel.rewrites import (
    ABBREVIATION,
    AS_TYPED,
    NEVER,
    SYNONYM,
    Ranges,
    Rewrite,
    Step,
)
from cython.cimports.suggest.kernel.top import Hit, Top

from suggest.profile import PROFILE

_MATCHES = ("words",) * 4 + ("abbreviation", "typo", "layout", "partial")  # by the gravest liberty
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
        starts, key = segment.starts, f"{view.locale}|{folded}{' ' if is_whole else ''}".encode()
        first, end = starts.keys.find(key, not is_whole)
        if first == end:
            continue
        # A space sorts before any letter, so the key that ends with the typed text comes first.
        extra_bytes = starts.keys.at[first + 1] - starts.keys.at[first] - len(key)
        top.may_have_equal |= extra_bytes <= 1
        scan: _Completions = _Completions.__new__(_Completions)
        scan.view, scan.segment, scan.cutoff, scan.top = view, segment, segment.size, top
        scan.rewrite, scan.folded, scan.only_own, scan.first, scan.end = rewrite, folded, only_own, first, end
        scan.longer = first + (extra_bytes == 0 and not is_whole)
        if scan.longer > first:
            top.finished.append((segment, first))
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
    guessed: cython.int  # the term that must be a guess, since no other has one; or else -1
    least_paid: cython.double  # by any match, for some liberty or else for its order

    @cython.cfunc
    @cython.exceptval(-1, check=True)
    def is_hopeless(self, entry: cython.uint) -> cython.bint:
        score = self.segment.popularities[entry] + self.view.offset - self.least_cost
        return self.allowance <= 0 or not self.top.admits(score, self.view, entry)

    @cython.cfunc
    @cython.exceptval(-1, check=True)
    def take(self, entry: cython.uint) -> cython.int:
        judge, signature, lacking = self.judge, self.signature, 0.0
        self.allowance -= 3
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
        if hit is not None and not self.is_finished(entry):
            is_inner: cython.bint = judge.liberty == AS_TYPED and judge.placement == INSIDE
            kind = "inner" if is_inner else _MATCHES[judge.liberty]
            hit.judge = judge
            self.top.add(hit.matched(kind, self.rewrite, judge.liberty <= SYNONYM, False))
        return 0

    @cython.cfunc
    def is_finished(self, entry: cython.uint) -> cython.bint:
        """Such an entry has paid for adding nothing to the typed text, and may not escape that as another match."""
        starts = self.segment.starts
        return (
            len(self.top.finished) and (self.segment, starts.held[starts.held_at[entry]]) in self.top.finished
        )

    @cython.cfunc
    def run(self) -> cython.int:
        """Read the postings of the rarest term. If terms may be left out, go on with those that cost less to lack."""
        rewrite, guessable = self.rewrite, 0
        self.guessed = -1
        self.least_paid = min(rewrite.order.inner, rewrite.order.any_order) * (rewrite.liberty == AS_TYPED)
        self.least_paid = NEVER if rewrite.must_guess else self.least_paid
        for term in range(self.judge.terms):
            ranges = self.ranges(term)
            self.signatures[term] = ranges.signature
            cheapest = ranges.least_guess if rewrite.must_guess else ranges.least_liberty
            self.least_paid = min(self.least_paid, cheapest, rewrite.omissions[term])
            if rewrite.must_guess and min(cheapest, rewrite.omissions[term]) < NEVER:
                self.guessed, guessable = -1 if guessable else term, guessable + 1
        lacked: cython.ulonglong = 0
        unread_share: cython.int = sum([rewrite.shares[term] for term in range(self.judge.terms)])
        while unread_share > rewrite.half and self.least_paid < NEVER:
            term = self.next_term(lacked)
            unread_share -= rewrite.shares[term]
            self.least_cost = rewrite.cost + max(self.least_but(-1, lacked, 0), self.least_paid)
            if self.least_cost - rewrite.cost >= NEVER or self.is_hopeless(0):
                break
            if self.prefers_accepted(self.ranges(term).postings):
                self.cutoff = self.segment.size
                return self.read_accepted()
            # Each rare choice of another term would let many entries through the signatures. So it is left out
            # of them, and its own few postings are read instead.
            few = self.ranges(term).postings // 2
            for other in range(self.judge.terms):
                if other != term and rewrite.omissions[other] >= NEVER:
                    self.read_choices(other, lacked, 0, few)
            self.read_choices(term, lacked, few, cython.cast(cython.size_t, -1))
            lacked |= cython.cast(cython.ulonglong, 1) << term
        return 0

    @cython.cfunc
    def read_choices(
        self, term: cython.int, lacked: cython.ulonglong, few: cython.size_t, most: cython.size_t
    ) -> cython.int:
        """Those with up to `most` postings, for the entries whose other terms have a choice with more than a `few`."""
        ranges: Ranges = self.ranges(term)
        others: cython.double = -1
        for number in range(ranges.count):
            head = cython.address(ranges.steps[number])
            if self.is_usable(term, head) and head.postings <= most:
                others = self.least_but(term, lacked, few) if others < 0 else others
                self.least_cost = self.rewrite.cost + max(others + head.cost, self.least_paid)
                self.cutoff = self.segment.size
                if others < NEVER:
                    self.read(self.segment.words, head[head.rarest].first, head[head.rarest].end)
        return 0

    @cython.cfunc
    def least_but(self, term: cython.int, lacked: cython.ulonglong, few: cython.size_t) -> cython.double:
        """What the other terms cost at least. It also makes the scan need the signatures of those that must be held."""
        total, self.needs = 0.0, 0
        for other in range(self.judge.terms):
            ranges, least = self.ranges(other), self.rewrite.omissions[other]
            is_needed: cython.bint = least >= NEVER
            signature: cython.ulonglong = 0
            for number in range(0 if lacked >> other & 1 else ranges.count):
                head = cython.address(ranges.steps[number])
                if self.is_usable(other, head) and (head.postings > few or not is_needed):
                    least, signature = min(least, head.cost), signature | head.signature
            if other != term:
                total += least
                if is_needed and self.needs < _MOST_NEEDS:
                    self.needed[self.needs], self.needs = signature, self.needs + 1
        return total

    @cython.cfunc
    @cython.inline
    def is_usable(self, term: cython.int, step: cython.pointer[Step]) -> cython.bint:
        return step.words > 0 and (term != self.guessed or step.liberty >= ABBREVIATION)

    @cython.cfunc
    def next_term(self, lacked: cython.ulonglong) -> cython.int:
        best: cython.int = -1
        for term in range(self.judge.terms):
            if self.rewrite.shares[term] and not lacked >> term & 1:
                gain = self.rewrite.omissions[term] - self.rewrite.omissions[best] if best >= 0 else 1
                if gain > 0 or (gain == 0 and self.ranges(term).postings < self.ranges(best).postings):
                    best = term
        return best

    @cython.cfunc
    @cython.inline
    def ranges(self, term: cython.int) -> Ranges:
        return cython.cast(Ranges, self.judge.ranges[term])


def match(top: Top, views: list[View], rewrite: Rewrite) -> None:
    """Each scan may do three quarters of the work that is left.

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
                cython.cast(cython.longlong, 1) << 60 if view.scopes else top.work.left * 3 // 4
            )
            scan.run()
            top.work.left -= 0 if view.scopes else allowance - max(scan.allowance, 0)
