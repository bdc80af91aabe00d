"""The entries of a view that hold some terms: as a completion, inside their text, or in any order.

Posting lists give the entries best first. An entry's own words then say whether, and where, it really matches.
"""

from collections.abc import Callable, Sequence
from itertools import islice
from math import log

from msgspec import Struct

from core.index.entries import Entry
from core.index.keys import is_cut_short, keys_in_a_row
from core.index.postings import TOP_K, Bitmap
from core.text.folding import fold, fold_letters
from core.text.highlights import Locator
from core.text.terms import Term
from suggest.profile import PROFILE
from suggest.query import Typed
from suggest.score import NO_COMPLETION, Candidate, Costs, Pool, scored, total
from suggest.views import View

INNER = ("inner", PROFILE.inner)
_ANY_ORDER = ("any order", PROFILE.any_order)
_OTHER_ACCENTS = ("other accents", PROFILE.other_accents)
_MAX_COPIES = 500  # One text may be in each of a token's scopes.


class Subquery(Struct, gc=False):
    """Terms to look for in the index: the typed ones, or a rewrite of them."""

    terms: Sequence[Term]
    text: str  # the terms as one folded text
    costs: Costs = (NO_COMPLETION,)
    match: str = ""  # for its matches, unless where they lie is to name them
    holders: Bitmap | None = None  # if known, the entries of the global list that hold the terms

    @property
    def costs_inside(self) -> Costs:
        """For a match that is not from the entry's start."""
        return (*self.costs, ("guess inside", PROFILE.guess_inside)) if self.match else self.costs

    @property
    def is_spelled_out(self) -> bool:
        """Whether an entry's text can hold it letter for letter."""
        for term in self.terms:  # noqa: SIM110 (a generator would take three times as long)
            if term.is_form or (term.is_open and term.gap):
                return False
        return True


def add_completions(pool: Pool, view: View, typed: Typed, size: int) -> None:
    """The entries that start with the typed text, and one that equals it however rare that is."""
    costs, floor = view.costs, float("-inf")
    # Another view filled the list.
    if len(pool) >= size and starts_with(pool.first.entry, typed.folded):
        floor = pool.floor(size)
    if typed.accented != typed.folded:
        _add_starting(pool, view, typed.accented, typed.folded, "prefix", costs, size)
        costs += (_OTHER_ACCENTS,)
    if _add_starting(pool, view, typed.folded, typed.folded, "prefix", costs, size, floor) and typed.folded:
        for rank in islice(view.allowed(view.segment.spelled(view.locale, typed.folded.rstrip())), size):
            entry = view.segment.entry(rank)
            pool.add(scored(entry, "prefix", entry.popularity + view.scale, costs, typed.folded))


def could_enter(pool: Pool, view: View, subquery: Subquery, size: int) -> bool:
    """Whether the subquery's best entry could be among the pool's best."""
    if not subquery.holders or len(pool) < size:
        return True
    return view.segment.popularity(subquery.holders.min()) - total(subquery.costs) > pool.floor(size)


def add_rewritten_completions(pool: Pool, view: View, subquery: Subquery, size: int) -> None:
    if subquery.is_spelled_out:
        costs = view.costs + subquery.costs
        _add_starting(pool, view, subquery.text, subquery.text, subquery.match, costs, size, pool.floor(size))


def _add_starting(
    pool: Pool,
    view: View,
    start: str,
    read_as: str,
    match: str,
    costs: Costs,
    size: int,
    floor: float = float("-inf"),
) -> bool:
    """Return whether there may be more."""
    cost, has_own_text = total(costs), False
    keys: set[str] = set()
    is_cut = is_cut_short(view.locale, start)  # Then the key alone does not tell.
    for read, rank in enumerate(islice(view.completions(start), _MAX_COPIES * size)):
        entry = view.segment.entry(rank)
        popularity = entry.popularity + view.scale
        if popularity - cost <= floor:
            return True
        # Past a full list, it reads on only for the first slot, which no alias or respelling may take.
        is_own_text = (is_cut or not has_own_text) and starts_with(entry, read_as)
        if is_own_text or (len(keys) < size and not is_cut):
            keys.add(pool.add(Candidate(entry, match, popularity, costs, popularity - cost, read_as)))
            has_own_text |= is_own_text
        if len(keys) >= size and (has_own_text or read >= TOP_K):
            return True
    return False


def starts_with(entry: Entry, folded: str) -> bool:
    """Whether its own text does, letter for letter."""
    text = entry.text
    return f"{text.lower() if text.isascii() else fold(text)} ".startswith(folded)


def add_matches(pool: Pool, view: View, subquery: Subquery, size: int) -> None:
    """The entries that hold the terms, other than those in the pool: first in a row, and then in any order."""
    terms, holders = subquery.terms, None if view.locale else subquery.holders
    if holders is not None and holders <= pool.ranks:
        return
    if subquery.is_spelled_out:
        # Pairs of words have far shorter lists than words, and often fill the places by themselves.
        keys = keys_in_a_row([word for term in terms for word in term.words], is_open=terms[-1].is_open)
        in_a_row = view.segment.words.under_all(keys)
        if not in_a_row <= pool.ranks:
            _add_inner(pool, view, subquery, view.allowed(in_a_row), size)
        if len(terms) == 1:
            return
    if subquery.match or _places_left(pool, size, "words"):
        holders = view.allowed(view.holding(terms) if holders is None else holders)
        if not holders <= pool.ranks:
            add_any_order(pool, view, subquery, holders, size)


def _add_inner(pool: Pool, view: View, subquery: Subquery, holders: Bitmap, size: int) -> None:
    costs, match = (*view.costs, *subquery.costs_inside, INNER), subquery.match or "inner"
    cost, after_a_space = total(costs), f" {subquery.text}"

    def judge(entry: Entry, popularity: float) -> Candidate | None:
        candidate = Candidate(entry, match, popularity, costs, popularity - cost, subquery.text)
        if after_a_space in f"{fold_letters(entry.text)} ":  # nearly every time, and far quicker
            return candidate
        text = entry.searchable()
        candidate.terms = subquery.terms
        candidate.spans = Locator(subquery.terms).in_a_row(entry.words(text), text.folded) or ()
        return candidate if candidate.spans else None

    _add_best(
        pool, view, holders, judge, cost, size, size if subquery.match else _places_left(pool, size, "inner")
    )


def add_any_order(
    pool: Pool,
    view: View,
    subquery: Subquery,
    holders: Bitmap,
    size: int,
    accept: Callable[[Candidate], bool] | None = None,
) -> None:
    """`accept` may refuse a candidate, or add to its costs."""
    terms, match = subquery.terms, subquery.match or "words"
    costs, locator = (*view.costs, *subquery.costs_inside, _ANY_ORDER), Locator(terms)
    cost = total(costs)

    def judge(entry: Entry, popularity: float) -> Candidate | None:
        if not (spans := locator.standing_apart(entry.text)):
            text = entry.searchable()
            if not (spans := locator.anywhere(entry.words(text), text.folded)):
                return None
        candidate = Candidate(entry, match, popularity, costs, popularity - cost, subquery.text, terms, spans)
        # The fewer other words an entry has, the likelier someone who wants it types just these.
        if (words := entry.text.count(" ") + 1) > len(terms):
            candidate.costing("other words", PROFILE.other_words * log(words / len(terms)))
        return candidate if not accept or accept(candidate) else None

    places = max(size - len(pool), 0) if subquery.match else _places_left(pool, size, match)
    _add_best(pool, view, holders, judge, cost, size, places + PROFILE.spare_candidates)


def _places_left(pool: Pool, size: int, match: str) -> int:
    """Matches of the same kind from another view have yet to be beaten, so their places count as free."""
    return max(size - sum([one.match not in (match, "words") for one in pool.values()]), 0)


def _add_best(
    pool: Pool,
    view: View,
    holders: Bitmap,
    judge: Callable[[Entry, float], Candidate | None],
    least_cost: float,
    size: int,
    wanted: int,
) -> None:
    """Add the first `wanted` holders that really match, unless the pool has `size` better ones."""
    floor, judged = pool.floor(size), 0
    for rank in islice(holders, _MAX_COPIES * size):
        if rank in pool.ranks:
            continue
        entry = view.segment.entry(rank)
        popularity = entry.popularity + view.scale
        if popularity - least_cost <= floor:
            break
        if (known := pool.get(entry.key)) and known.popularity >= popularity:  # in another scope or locale
            continue
        judged += 1
        if candidate := judge(entry, popularity):
            pool.add(candidate)
            wanted -= 1
        if wanted <= 0 or judged == PROFILE.max_entries_read:
            break
