"""What a typed text may have meant: a beam search over its terms' choices, steered by the entries that hold them.

Its work is bounded by the number of terms, times `choices_per_word`, times `beam`.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Sequence
from operator import attrgetter, itemgetter

from msgspec import Struct
from pyroaring import BitMap

from core.index.postings import Bitmap
from core.text.terms import Term
from typo.choices import Choice
from typo.costs import SPELLING

_PROMISE = attrgetter("promise")
_MAX_COSTS = 24


class Rewrite(Struct, gc=False):
    """One choice for each typed term."""

    choices: tuple[Choice, ...]
    cost: float
    holders: Bitmap | None  # the entries that hold all its terms; None stands for all entries
    promise: float = 0.0  # the best score that any of them can reach

    @property
    def terms(self) -> list[Term]:
        return [choice.term for choice in self.choices if choice.term]


# For each typed term, its choices, each with the entries that hold it.
Lattice = Sequence[Sequence[tuple[Choice, Bitmap | None]]]


def best_rewrites(
    lattice: Lattice,
    within: Bitmap | None,
    popularity: Callable[[int], float],
    budget: float = SPELLING.text_budget,
) -> list[Rewrite]:
    """The most promising ones that take some liberty. `popularity` gives that of an entry's number."""
    within = _possible_holders(lattice, within)
    if within is not None and not within:
        return []
    beams: dict[int, list[Rewrite]] = {0: [Rewrite((), 0, within)]}
    for place, choices in enumerate(lattice):
        for so_far in heapq.nlargest(SPELLING.beam, beams.get(place, ()), key=_PROMISE):
            for choice, holders in choices:
                both = _intersection(so_far.holders, holders)
                if (cost := so_far.cost + choice.cost) <= budget and (both or both is None):
                    promise = (popularity(both.min()) if both else 0) - cost
                    longer = Rewrite((*so_far.choices, choice), cost, both, promise)
                    beams.setdefault(place + choice.width, []).append(longer)
    whole = (one for one in beams.get(len(lattice), ()) if one.cost and one.terms)
    return heapq.nlargest(SPELLING.beam, whole, key=_PROMISE)


def unchecked_rewrites(options: Sequence[Sequence[Choice]], top_popularity: float) -> list[Rewrite]:
    """The likeliest ones by their words alone, for the entries that only the engine holds."""
    beams: dict[int, list[Rewrite]] = {0: [Rewrite((), 0, None)]}
    for place, choices in enumerate(options):
        for so_far in heapq.nlargest(SPELLING.beam, beams.get(place, ()), key=_PROMISE):
            for choice in choices:
                rarity = top_popularity - choice.popularity if choice.cost else 0
                promise = so_far.promise - choice.cost - rarity
                longer = Rewrite((*so_far.choices, choice), so_far.cost + choice.cost, None, promise)
                beams.setdefault(place + choice.width, []).append(longer)
    whole = (one for one in beams.get(len(options), ()) if 0 < one.cost <= SPELLING.text_budget)
    return heapq.nlargest(SPELLING.beam, whole, key=_PROMISE)


def cheapest_holders(
    lattice: Lattice, allowed: Callable[[Bitmap], Bitmap], wanted: int, margin: float
) -> Bitmap:
    """Where each term's last choice leaves it out: about `wanted` entries, those that the cheapest rewrites match."""
    by_cost: dict[int, Bitmap] = {}  # Each entry that holds any term so far is under one cost.
    none_so_far, seen = 0.0, BitMap()
    for *choices, (omission, _) in lattice:
        held = [(round(choice.cost), holders) for choice, holders in choices if holders is not None]
        new = allowed(BitMap.union(BitMap(), BitMap(), *(holders for _, holders in held))) - seen
        seen |= new
        before = [*heapq.nsmallest(_MAX_COSTS, by_cost.items(), key=itemgetter(0)), (round(none_so_far), new)]
        by_cost = defaultdict(BitMap)
        for cost, rest in before:
            for more, holders in sorted(held, key=itemgetter(0)):
                if both := rest & holders:
                    by_cost[cost + more] |= both
                    rest = rest - both
            if rest:
                by_cost[cost + round(omission.cost)] |= rest
        none_so_far += omission.cost
    cheapest = BitMap()
    for cost in sorted(by_cost):
        if len(cheapest) < wanted and cost <= min(by_cost) + margin:
            cheapest |= by_cost[cost]
    return cheapest


def _possible_holders(lattice: Lattice, within: Bitmap | None) -> Bitmap | None:
    """The entries that hold some choice for every term. So the beam knows of the later terms from its start."""
    covering: list[list[Bitmap | None]] = [[] for _ in lattice]
    for place, choices in enumerate(lattice):
        for choice, holders in choices:
            for covered in covering[place : place + choice.width]:
                covered.append(holders)
    needed = [
        [one for one in some if one is not None] for some in covering if all(one is not None for one in some)
    ]
    for alternatives in sorted(needed, key=lambda bitmaps: sum(map(len, bitmaps))):
        narrowed = alternatives if within is None else [within & one for one in alternatives]
        within = narrowed[0] if len(narrowed) == 1 else BitMap.union(BitMap(), *narrowed)
        if not within:
            break
    return within


def _intersection(one: Bitmap | None, other: Bitmap | None) -> Bitmap | None:
    return other if one is None else one if other is None else one & other
