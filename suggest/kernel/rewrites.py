"""What is looked for: a list of terms, each a few choices, each a run of ranges of word numbers with a cost."""

from collections.abc import Sequence
from operator import attrgetter

import cython
from cython.cimports.core.index.flat import FlatSegment
from cython.cimports.core.index.scan import exact
from cython.cimports.cpython.mem import PyMem_Calloc, PyMem_Free
from cython.cimports.suggest.kernel.rewrites import ABBREVIATION, AS_TYPED, MAX_TERMS, NEVER, Step

from core.index import analysis, keys
from core.text.terms import Term
from typo.choices import LIBERTIES, Choice

NEVER_COST = NEVER  # No match may cost so much.

_COST = attrgetter("cost")
_WITHIN_A_NUMBER = frozenset(".,/")


class Ranges:
    """A column in one segment: the steps of each choice whose words it has, the cheapest first."""

    def __cinit__(self, segment: FlatSegment, choices: list[Choice]) -> None:
        steps: cython.size_t = sum([len(choice.term.words) for choice in choices])
        self.steps = cython.cast(cython.pointer[Step], PyMem_Calloc(steps + 1, cython.sizeof(Step)))
        if not self.steps:
            raise MemoryError
        self.least_liberty = self.least_guess = NEVER
        for number in range(len(choices)):
            self.add(segment, choices[number], number)

    def __dealloc__(self) -> None:
        PyMem_Free(self.steps)

    def add(self, segment: FlatSegment, choice: object, number: cython.uint) -> cython.int:
        term, field = choice.term, segment.words
        words: tuple = term.words
        head = cython.address(self.steps[self.count])
        fewest: cython.size_t = 0
        for at in range(len(words)):
            is_open: cython.bint = term.is_open and at == len(words) - 1
            key: str = (keys.FORM if term.is_form else keys.WORD) + words[at]
            first, end = field.keys.find(key.encode(), is_open)
            if first == end:
                return 0
            head[at].first, head[at].end, head[at].letters = first, end, len(words[at]) * is_open
            if not at or field.posting_at[end] - field.posting_at[first] < fewest:
                head.rarest, fewest = at, field.posting_at[end] - field.posting_at[first]
        head.words, head.cost, head.liberty = len(words), exact(choice.cost), LIBERTIES.index(choice.liberty)
        head.choice, head.may_end_in_a_number = number, term.is_open or term.gap in _WITHIN_A_NUMBER
        self.count, self.postings = self.count + head.words, self.postings + fewest
        if head.liberty != AS_TYPED:
            self.least_liberty = min(self.least_liberty, head.cost)
        if head.liberty >= ABBREVIATION:
            self.least_guess = min(self.least_guess, head.cost)
        for bit in range(segment.bits[head[head.rarest].first], segment.bits[head[head.rarest].end - 1] + 1):
            head.signature |= cython.cast(cython.ulonglong, 1) << bit % 64
        head.postings, self.signature = fewest, self.signature | head.signature
        return 0


class Column:
    """A typed term, and all that it may stand for."""

    def __init__(self, term: Term, choices: Sequence[Choice], is_doubted: cython.bint = False) -> None:
        self.term, self.choices, self.by_segment = term, sorted(choices, key=_COST), {}
        self.is_doubted = is_doubted  # whether its word is far rarer than a near neighbour
        self.gap = len(term.gap) * analysis.GAP + (term.gap == " ") * analysis.BEFORE_A_SPACE

    def ranges(self, segment: FlatSegment) -> Ranges:
        found = self.by_segment.get(segment)
        if found is None:
            found = self.by_segment[segment] = Ranges(segment, self.choices)
        return found


class Order:
    """What it costs if the terms do not start an entry. suggest/profile.py says what each is for."""

    def __init__(
        self,
        no_completion: float,
        inner: float,
        any_order: float,
        other_words: float,
        guess_inside: float,
        accessory: float = 0,
    ) -> None:
        self.no_completion, self.inner, self.any_order = exact(no_completion), exact(inner), exact(any_order)
        self.other_words, self.guess_inside = other_words, exact(guess_inside)
        self.accessory = exact(accessory)


class Rewrite:
    """One way to read the typed text. An entry needs a choice of each column, unless `allow_omissions` was called."""

    def __init__(
        self,
        columns: list[Column],
        order: Order,
        costs: tuple[tuple[str, float], ...] = (),
        liberty: str = "",
        guess_budget: cython.double = 0,
    ) -> None:
        """`costs` and `liberty` go with each match. With a `guess_budget`, a match must hold a guess, within that."""
        if not 0 < len(columns) <= MAX_TERMS:
            raise ValueError(f"A rewrite has 1 to {MAX_TERMS} terms.")
        self.columns, self.order, self.costs = columns, order, costs
        self.liberty = LIBERTIES.index(liberty)
        self.must_guess, self.budget = guess_budget > 0 and self.liberty < ABBREVIATION, guess_budget or NEVER
        for _, cost in costs:
            self.cost += exact(cost)
        self.is_doubted = False
        column: Column
        for at, column in enumerate(columns):
            self.omissions[at], self.shares[at] = NEVER, 1
            self.is_doubted |= column.is_doubted

    def allow_omissions(self, costs: list[float], shares: list[int]) -> None:
        """Each term may be left out at its cost, as long as the others have over half of all shares."""
        self.half = sum(shares) // 2
        for at in range(len(self.columns)):
            self.omissions[at], self.shares[at] = exact(min(costs[at], NEVER)), shares[at]
