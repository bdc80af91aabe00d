"""Boosts are costs. The entries that pay the same form a view of their own, so the scans stay exact."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import log

from core.cache import Memo
from core.index.entries import Entry
from core.index.entry_set import EntrySet
from core.index.filters import meets
from core.index.scan import View
from core.index.segment import Segment, bytes_of
from core.merchandising import Boost
from suggest.score import Costs

BURIED = "buried"

_Parts = dict[float, EntrySet]  # by the sum of the logarithms of their factors


class Boosts:
    """A collection's boosts. Where several apply to an entry, their factors multiply."""

    def __init__(self, boosts: Sequence[Boost] = ()) -> None:
        self.rules = boosts
        self._parts: Memo[Segment, _Parts] = Memo(
            partial(_parts_of, boosts), lambda parts: sum(map(bytes_of, parts.values()))
        )

    def applied(self, views: list[View]) -> list[View]:
        return [part for view in views for part in self._split(view)] if self.rules else views

    def costs_of(self, entry: Entry) -> Costs:
        """For one that is in no segment."""
        own = (
            one for one in self.rules if (one.id == entry.id if one.id else meets(entry, ((one.filter,),)))
        )
        return _costs(sum(log(one.factor) for one in own))

    def _split(self, view: View) -> Iterator[View]:
        """The highest first, so that the others' scans end sooner."""
        for gain, entries in sorted(self._parts[view.segment].items(), reverse=True):
            if accepted := entries if view.accepted is None else entries & view.accepted:
                costs = view.costs + _costs(gain)
                yield View(view.segment, accepted, view.hidden, view.scopes, view.locale, view.scale, costs)


def _costs(gain: float) -> Costs:
    return (("boosted" if gain > 0 else BURIED, -gain),) if gain else ()


def _parts_of(boosts: Sequence[Boost], segment: Segment) -> _Parts:
    parts = {0.0: ~EntrySet(segment.size)}
    for boost in boosts:
        named = (
            EntrySet(segment.size, segment.with_id(boost.id))
            if boost.id
            else segment.meeting((boost.filter,))
        )
        moved = (
            [(gain, some) for gain, entries in parts.items() if (some := entries & named)] if named else []
        )
        for gain, some in moved:
            parts[gain] -= some
        for gain, some in moved:
            raised = round(gain + log(boost.factor), 6)
            parts[raised] = parts[raised] | some if raised in parts else some
    return parts
