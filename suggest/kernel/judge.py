"""The one score: an entry's popularity, less the cost of each term's choice, less the cost of their order."""

import cython
from cython.cimports.core.index.flat import FlatSegment
from cython.cimports.core.index.scan import exact
from cython.cimports.libc.math import log
from cython.cimports.suggest.kernel.judge import ANY_ORDER, FROM_THE_START, INSIDE, Pick, Placement
from cython.cimports.suggest.kernel.rewrites import (
    ABBREVIATION,
    AS_TYPED,
    LEFT_OUT,
    NEVER,
    OTHER_COLUMN,
    Column,
    Liberty,
    Ranges,
    Rewrite,
    Step,
)

from core.index import analysis
from suggest.profile import PROFILE
from typo.choices import LIBERTIES

_STARTS_A_NAME = cython.declare(cython.uint, analysis.STARTS_A_NAME)
_IN_AN_ALIAS = cython.declare(cython.uint, analysis.IN_AN_ALIAS)
_IN_A_COLUMN = cython.declare(cython.uint, analysis.IN_A_COLUMN)
_MEANT_FOR = cython.declare(cython.uint, analysis.MEANT_FOR)
_IS_AN_ENDING = cython.declare(cython.uint, analysis.IS_AN_ENDING)
_NUMBER_GOES_ON = cython.declare(cython.uint, analysis.NUMBER_GOES_ON)
_BEFORE_A_SPACE = cython.declare(cython.uint, analysis.BEFORE_A_SPACE)
_COLUMN_COST = cython.declare(cython.double, exact(PROFILE.other_column))
_GAP = cython.declare(cython.uint, analysis.GAP)
_MOST_TRIES = cython.declare(cython.int, 100)  # It bounds the work for a text that repeats itself.


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _may_start(steps: cython.pointer[Step], count: cython.uint, word: cython.uint) -> cython.bint:
    """Most words are in no range, and this says so far sooner than `improves`."""
    is_within: cython.bint = False
    for number in range(count):
        is_within |= word - steps[number].first < steps[number].end - steps[number].first
    return is_within


class Judge:
    """Finds one rewrite in the entries of one segment. The other methods describe the entry last given to `cost`."""

    def __cinit__(self, segment: FlatSegment, rewrite: Rewrite) -> None:
        self.segment, self.rewrite, self.terms = segment, rewrite, len(rewrite.columns)
        self.ranges = [cython.cast(Column, column).ranges(segment) for column in rewrite.columns]

    def cost(self, entry: cython.uint) -> cython.double:
        """Of the cheapest way in which it holds the terms, or NEVER."""
        words = self.segment.words
        self.entry, self.least, self.work = entry, NEVER, 0
        self.begin, self.end = words.held_at[entry], words.held_at[entry + 1]
        if self.find_cheapest() and self.is_wanted():
            if self.terms > 1:
                self.weigh(ANY_ORDER)
            ranges = cython.cast(Ranges, self.ranges[0])
            for at in range(self.begin, self.end):
                if _may_start(ranges.steps, ranges.count, words.held[at]):
                    self.try_in_a_row(at)
        return self.least

    def find_cheapest(self) -> cython.bint:
        """The trial becomes the cheapest way to give each term words of its own, if there is any."""
        clashes: cython.bint = False
        words = self.segment.words
        for term in range(self.terms):
            best, ranges = cython.address(self.trial[term]), cython.cast(Ranges, self.ranges[term])
            best.cost, best.liberty = self.rewrite.omissions[term], LEFT_OUT
            self.work += (self.end - self.begin) * (1 + ranges.count // 4)
            for at in range(self.begin, self.end):
                if _may_start(ranges.steps, ranges.count, words.held[at]):
                    self.improves(best, ranges, at)
            if best.cost >= NEVER:
                return False
            clashes = clashes or self.is_taken(term)
        if not clashes:
            return True
        self.cheapest, self.tries = NEVER, _MOST_TRIES
        self.share_out(0, 0, sum([self.trial[term].cost for term in range(self.terms)]))
        for term in range(self.terms):
            self.trial[term] = self.picks[term]
        return self.cheapest < NEVER

    def share_out(self, term: cython.int, cost: cython.double, least: cython.double) -> cython.int:
        """Try each way to give words to the terms from that one on, until one costs the `least` possible."""
        if term == self.terms:
            self.cheapest = cost
            self.keep_trial()
            return 0
        pick = cython.address(self.trial[term])
        for at in range(self.begin, self.end):
            if self.cheapest == least or not self.tries:
                return 0
            pick.cost = self.cheapest - cost
            if self.improves(pick, cython.cast(Ranges, self.ranges[term]), at) and not self.is_taken(term):
                self.tries -= 1
                self.share_out(term + 1, cost + pick.cost, least)
        pick.cost, pick.liberty = self.rewrite.omissions[term], LEFT_OUT
        return self.share_out(term + 1, cost + pick.cost, least) if cost + pick.cost < self.cheapest else 0

    def is_wanted(self) -> cython.bint:
        """A rewrite may need a guess, and most of its terms."""
        has_guess: cython.bint = not self.rewrite.must_guess
        held: cython.int = 0
        for term in range(self.terms):
            liberty = self.trial[term].liberty
            has_guess = has_guess or liberty >= ABBREVIATION
            held += self.rewrite.shares[term] * (liberty != LEFT_OUT)
        return has_guess and held > self.rewrite.half

    def try_in_a_row(self, at: cython.uint) -> cython.bint:
        self.trial[0].cost = NEVER
        if not self.improves(cython.address(self.trial[0]), cython.cast(Ranges, self.ranges[0]), at):
            return False
        for term in range(1, self.terms):
            last, best = self.trial[term - 1].last, cython.address(self.trial[term])
            best.cost = NEVER
            for later in range(last + 1, self.reach(last)):
                if self.follows(last, later):
                    self.improves(best, cython.cast(Ranges, self.ranges[term]), later)
            if best.cost >= NEVER:
                return False
        self.weigh(FROM_THE_START if self.segment.places[3 * at + 2] & _STARTS_A_NAME else INSIDE)
        return True

    def improves(self, pick: cython.pointer[Pick], ranges: Ranges, at: cython.uint) -> cython.bint:
        """Whether a choice that starts with that word costs less than the pick. If so, it becomes the pick."""
        word, flags = self.segment.words.held[at], self.segment.places[3 * at + 2]
        if flags & _IS_AN_ENDING:
            return False
        more: cython.double = _COLUMN_COST if flags & _IN_A_COLUMN else 0
        number: cython.uint = 0
        self.work += 8
        while number < ranges.count and ranges.steps[number].cost + more < pick.cost:
            head = cython.address(ranges.steps[number])
            number += head.words
            if head.first <= word < head.end:
                last: cython.uint = at
                step: cython.uint = 1
                later: cython.uint = at + 1
                while step < head.words and later < self.reach(last):
                    fits: cython.bint = head[step].first <= self.segment.words.held[later] < head[step].end
                    if fits and self.follows(last, later):
                        last, step = later, step + 1
                    later, self.work = later + 1, self.work + 2
                goes_on: cython.bint = self.segment.places[3 * last + 2] & _NUMBER_GOES_ON
                if step == head.words and (head.may_end_in_a_number or not goes_on):
                    pick.first, pick.last, pick.letters = at, last, head[step - 1].letters
                    pick.choice, pick.cost = head.choice, head.cost + more
                    pick.liberty = OTHER_COLUMN if more and head.liberty == AS_TYPED else head.liberty
                    return True
        return False

    def reach(self, last: cython.uint) -> cython.uint:
        """The first word that starts too late to follow that one. Words are in the order of their starts."""
        latest = self.segment.places[3 * last + 1] + self.segment.places[3 * last + 2] // _GAP
        while last < self.end and self.segment.places[3 * last] <= latest:
            last += 1
        return last

    def follows(self, last: cython.uint, at: cython.uint) -> cython.bint:
        return self.segment.places[3 * at] >= self.segment.places[3 * last + 1]

    def is_taken(self, term: cython.int) -> cython.bint:
        """Whether an earlier term of the trial lies on some of the same letters."""
        pick = self.trial[term]
        for earlier in range(term if pick.liberty != LEFT_OUT else 0):
            other = self.trial[earlier]
            if other.liberty != LEFT_OUT and not (
                self.follows(other.last, pick.first) or self.follows(pick.last, other.first)
            ):
                return True
        return False

    def weigh(self, placement: Placement) -> cython.int:
        """The trial becomes the picks if it is within the budget, and the cheapest so far."""
        rewrite, cost = self.rewrite, 0.0
        liberty: Liberty = rewrite.liberty
        for term in range(self.terms):
            cost, liberty = cost + self.trial[term].cost, max(liberty, self.trial[term].liberty)
        if cost > rewrite.budget:
            return 0
        # The typed words start the entry, yet it is no completion: its punctuation differs. That costs as much.
        placement = INSIDE if placement == FROM_THE_START and liberty == AS_TYPED else placement
        cost += rewrite.cost + self.order_cost(placement)
        if placement != FROM_THE_START and liberty >= ABBREVIATION:
            cost += rewrite.order.guess_inside
        if rewrite.order.accessory and self.is_accessory(self.trial):
            cost += rewrite.order.accessory
        if cost < self.least or (cost == self.least and placement < self.placement):
            self.least, self.placement, self.liberty = cost, placement, liberty
            self.keep_trial()
        return 0

    def is_accessory(self, picks: cython.pointer[Pick]) -> cython.bint:
        """Whether the first of the words only says what the entry is for, as in `Case for X`."""
        first = self.end - 1
        for term in range(self.terms):
            if picks[term].liberty != LEFT_OUT:
                first = min(first, picks[term].first)
        return self.segment.places[3 * first + 2] & _MEANT_FOR != 0

    def keep_trial(self) -> cython.int:
        for term in range(self.terms):
            self.picks[term] = self.trial[term]
        return 0

    def order_cost(self, placement: Placement) -> cython.double:
        order = self.rewrite.order
        if placement != ANY_ORDER:
            return order.inner if placement == INSIDE else 0
        # The fewer other words an entry has, the likelier someone who wants it types just these.
        words: cython.double = max(self.segment.lengths[self.entry], self.terms)
        return order.any_order + exact(order.other_words * log(words / self.terms))

    def span(self, term: cython.int) -> tuple[cython.uint, cython.uint]:
        """Among the folded letters. It is empty if the term was left out, or lies in an alias."""
        pick, segment = self.picks[term], self.segment
        if pick.liberty == LEFT_OUT or segment.places[3 * pick.first + 2] & _IN_AN_ALIAS:
            return 0, 0
        start: cython.uint = segment.places[3 * pick.last]
        end: cython.uint = segment.places[3 * pick.last + 1]
        # The text may spell the word with punctuation or in other letters, so this is its share.
        if pick.letters:
            whole: cython.uint = segment.words.keys.characters(segment.words.held[pick.last]) - 1
            end = start + (pick.letters * (end - start) + whole - 1) // whole
        return segment.places[3 * pick.first], end

    def highlights(self) -> list:
        """Terms that stand in the text just as they were typed share one span."""
        spans: list = []
        first: cython.uint = 0  # in the text, of the span that is being extended
        reached: cython.uint = 0
        joint: cython.long = -1  # where the next term would start if it did
        term = self.term_from(0)
        while term >= 0:
            start, end = self.span(term)
            own = self.segment.span_in_text(self.entry, start, end)
            if start == joint or own[0] < reached:  # Two terms may lie in one character, as in `½`.
                spans.pop()
            else:
                first = own[0]
            reached = own[1]
            spans.append((first, reached))
            last, gap = self.picks[term].last, cython.cast(Column, self.rewrite.columns[term]).gap
            after = self.segment.places[3 * last + 2] & ~(_BEFORE_A_SPACE - 1)
            is_as_typed: cython.bint = end == self.segment.places[3 * last + 1] and (after == gap or not gap)
            joint = cython.cast(cython.long, end + gap // _GAP) if is_as_typed else -1
            term = self.term_from(end)
        return spans

    def term_from(self, place: cython.uint) -> cython.int:
        """The first term in the text that starts there or later, or else -1."""
        best: cython.int = -1
        for term in range(self.terms):
            start, end = self.span(term)
            if place <= start < end and (best < 0 or self.picks[term].first < self.picks[best].first):
                best = term
        return best

    def named_costs(self) -> list:
        costs = [*self.rewrite.costs]
        costs += [(LIBERTIES[self.picks[term].liberty], self.picks[term].cost) for term in range(self.terms)]
        costs.append(("accessory", self.rewrite.order.accessory * self.is_accessory(self.picks)))
        if self.placement != FROM_THE_START:
            costs.append(("guess inside", self.rewrite.order.guess_inside * (self.liberty >= ABBREVIATION)))
            costs.append(
                ("inner" if self.placement == INSIDE else "any order", self.order_cost(self.placement))
            )
        return costs
