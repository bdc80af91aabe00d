"""Matches that lack some of the typed terms, for when no entry holds them all."""

from collections.abc import Sequence
from functools import partial
from math import log

from msgspec.structs import replace
from rapidfuzz import fuzz

from core.text.folding import fold
from core.text.terms import Term
from core.text.words import placed_words
from suggest.candidates import add_any_order
from suggest.guesses import cut_unspaced, subquery_of, suspects
from suggest.profile import PROFILE
from suggest.query import Typed
from suggest.score import Candidate, Pool
from suggest.views import View
from typo.choices import Choice
from typo.lattice import Column
from typo.rewrites import best_rewrites, cheapest_holders

_SHORTEST_TELLING = 3


def add_partial_matches(pool: Pool, view: View, everything: Sequence[View], typed: Typed, size: int) -> None:
    """The view's entries that hold the most informative terms. `everything` is what says how rare a term is."""
    terms = cut_unspaced(view, typed.terms)
    if len(terms) < 2 or not (telling := sum(_is_telling(view, term) for term in terms)):
        return
    omissions = [_cost_of_leaving_out(everything, term) for term in terms]
    # The beam takes the most informative terms first, so that it does not commit to a stray one.
    order = sorted(
        range(len(terms)), key=lambda place: (not _is_telling(view, terms[place]), -omissions[place])
    )
    reordered = [terms[place] for place in order]
    columns = view.lattices.columns(reordered, suspects(view, reordered))
    costs = [omissions[place] for place in order]
    nearest = cheapest_holders(columns, costs, telling, view.allowed, size, PROFILE.partial_margin)
    optional = [
        Column([*column.choices, (Choice(None, cost, "left out"), nearest)], [], 0)
        for column, cost in zip(columns, costs, strict=True)
    ]
    rewrites = best_rewrites(optional, nearest, view.segment.popularity, float("inf"))
    for rewrite in rewrites:
        choices = tuple(choice for _, choice in sorted(zip(order, rewrite.choices, strict=True)))
        left_out = [
            (term, choice.cost) for term, choice in zip(terms, choices, strict=True) if not choice.term
        ]
        is_near_the_best = rewrite.cost <= min(one.cost for one in rewrites) + PROFILE.partial_margin
        if left_out and is_near_the_best and any(_is_telling(view, term) for term in rewrite.terms):
            subquery = subquery_of(typed, replace(rewrite, choices=choices))
            add_any_order(
                pool, view, subquery, rewrite.holders or nearest, size, partial(_judge, typed, left_out)
            )


def _cost_of_leaving_out(views: Sequence[View], term: Term) -> float:
    if not _is_telling(views[0], term):
        return PROFILE.left_out
    entries = sum(map(_size, views))
    holders = sum(len(view.allowed(view.holding([term]))) for view in views)
    return PROFILE.left_out + PROFILE.left_out_rarity * log((entries + 1) / (holders + 1))


def _size(view: View) -> int:
    part = view.segment.part
    return min(part.in_table, part.entries - part.runs) if view.accepted is None else len(view.accepted)


def _is_telling(view: View, term: Term) -> bool:
    """Whether it says anything by itself. A partial match needs such a term."""
    is_long = len(term.text) >= _SHORTEST_TELLING or len(term.words) > 1 or term.has_number
    return is_long and not view.speller.vocabulary.is_stop_word(term.text)


def _judge(typed: Typed, left_out: Sequence[tuple[Term, float]], candidate: Candidate) -> bool:
    """Refuse an entry that has another number in place of a typed one, and credit one that nearly has a term."""
    folded = fold(candidate.entry.text)
    if any(term.has_number for term, _ in left_out):
        typed_words = {word for term in typed.terms for word in term.words}
        if any(word.text.isdigit() and word.text not in typed_words for word in placed_words(folded)):
            return False
    letters = list(folded)
    for start, end in candidate.spans:
        letters[start:end] = " " * len(letters[start:end])
    unmatched = "".join(letters).replace(" ", "")
    credit = 0.0
    for term, cost in left_out:
        missing = "".join(term.words)
        compare = fuzz.partial_ratio if len(unmatched) > len(missing) else fuzz.ratio
        # Half of any two texts' letters agree by chance.
        likeness = max(compare(missing, unmatched) / 50 - 1, 0)
        credit += cost * likeness * PROFILE.nearly_held_share
    if credit:
        candidate.costing("nearly held", -credit)
    return True
