"""What a typed text may have meant: a beam search over its terms' choices, steered by the entries that hold them.

Its work is bounded by the number of terms, times `choices_per_word`, times `beam`.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Sequence
from operator import attrgetter, itemgetter

from msgspec import Struct
from pyroaring import BitMap

from core.index.postings import NOTHING, Bitmap
from core.text.terms import Term
from typo.choices import Choice
from typo.costs import SPELLING
from typo.lattice import Column

_PROMISE = attrgetter("promise")
_MAX_COSTS = 24


class Rewrite(Struct, gc=False):
    """One choice for each typed term."""

    choices: tuple[Choice, ...]
    cost: float
    holders: Bitmap | None = None  # the entries that hold all its terms; None stands for all entries
    promise: float = 0.0  # the best score that any of them can reach

    @property
    def terms(self) -> list[Term]:
        return [choice.term for choice in self.choices if choice.term]


def best_rewrites(
    columns: Sequence[Column],
    within: Bitmap | None,
    popularity: Callable[[int], float],
    budget: float = SPELLING.text_budget,
) -> list[Rewrite]:
    """The most promising ones that take some liberty. `popularity` gives that of an entry's number."""
    beams: dict[int, list[Rewrite]] = {0: [Rewrite((), 0, within)]}
    for place, column in enumerate(columns):
        for so_far in _best(beams.get(place, [])):
            for choice, holders in column.choices:
                cost = so_far.cost + choice.cost
                if cost <= budget and (
                    both := holders if so_far.holders is None else so_far.holders & holders
                ):
                    longer = Rewrite((*so_far.choices, choice), cost, both, popularity(both.min()) - cost)
                    beams.setdefault(place + choice.width, []).append(longer)
    return _best([one for one in beams.get(len(columns), []) if one.cost and one.terms])


def unchecked_rewrites(options: Sequence[Sequence[Choice]], top_popularity: float) -> list[Rewrite]:
    """The likeliest ones by their words alone, for the entries that only the engine holds."""
    beam = [Rewrite((), 0)]
    for choices in options:
        longer = []
        for so_far in beam:
            for choice in choices:
                rarity = top_popularity - choice.popularity if choice.cost else 0
                promise = so_far.promise - choice.cost - rarity
                longer.append(Rewrite((*so_far.choices, choice), so_far.cost + choice.cost, promise=promise))
        beam = _best(longer)
    return [one for one in beam if 0 < one.cost <= SPELLING.text_budget]


def cheapest_holders(
    columns: Sequence[Column],
    omissions: Sequence[float],
    telling: int,
    allowed: Callable[[Bitmap], Bitmap],
    wanted: int,
    margin: float,
) -> Bitmap:
    """About `wanted` entries: those that cost least to match, if each term may be left out at a cost.

    Each holds one of the first `telling` terms.
    """
    by_cost: dict[int, Bitmap] = {}  # Each entry that holds any term so far is under one cost.
    all_left_out, seen = 0.0, BitMap()
    for place, (column, omission) in enumerate(zip(columns, omissions, strict=True)):
        holding_any = column.holders(None if place < telling else seen)
        new = allowed(holding_any) - seen if place < telling else NOTHING
        seen |= new
        before = [
            *heapq.nsmallest(_MAX_COSTS, by_cost.items(), key=itemgetter(0)),
            (round(all_left_out), new),
        ]
        by_cost = defaultdict(BitMap)
        cheapest_first = sorted(column.choices, key=lambda pair: pair[0].cost)
        for cost, entries in before:
            if lacking := entries - holding_any:
                by_cost[cost + round(omission)] |= lacking
            holding = entries & holding_any
            for choice, holders in cheapest_first:
                if not holding:
                    break
                if both := holding & holders:
                    by_cost[cost + round(choice.cost)] |= both
                    holding = holding - both
        all_left_out += omission
    cheapest = BitMap()
    for cost in sorted(by_cost):
        if len(cheapest) < wanted and cost <= min(by_cost) + margin:
            cheapest |= by_cost[cost]
    return cheapest


def _best(rewrites: list[Rewrite]) -> list[Rewrite]:
    return sorted(rewrites, key=_PROMISE, reverse=True)[: SPELLING.beam]
