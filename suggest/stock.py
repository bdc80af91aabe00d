"""In a collection with a catalogue, a searched or composed text needs a listed entry that is that thing.

The entry holds all its words, and not only as what it is for: a `Case for Nova 7` is no `nova 7`.

Builds and nodes both go by this.
"""

from collections.abc import Iterator

from core.cache import Cache
from core.index.entries import Entry
from core.index.entry_set import EntrySet
from core.index.scan import View
from core.index.segment import Segment
from core.text.terms import terms_of
from suggest.columns import Columns
from suggest.holders import holder
from suggest.kernel.lookup import match
from suggest.kernel.rewrites import NEVER_COST, Column, Order, Rewrite
from suggest.kernel.top import Top, Work
from suggest.profile import PROFILE

LastHolders = Cache[tuple[Segment, int]]  # by text: the entry that was last found to hold it

_HOLDER_BYTES = 100
_NO_ACCESSORY = Order(0, 0, 0, 0, 0, accessory=NEVER_COST)


class Stock:
    """Each of its questions takes views of listed entries only."""

    def __init__(self, columns: Columns, last_holders: LastHolders) -> None:
        self._columns, self._last_holders = columns, last_holders

    def has(self, listed: list[View], text: str) -> bool:
        """Whether one of the entries holds each of the words, in some form."""
        if (last := self._last_holders.get(text)) and any(
            v.segment is last[0] and last[1] in v for v in listed
        ):
            return True
        for columns in self._readings(text):
            if found := holder(listed, columns, order=_NO_ACCESSORY):
                self._last_holders.put(text, (found.view.segment, found.number), _HOLDER_BYTES)
                return True
        return False

    def holders(self, view: View, text: str) -> EntrySet:
        """All that `has` would accept."""
        top = Top(1, Work().unbounded())
        top.every = found = EntrySet(view.segment.size)
        for columns in self._readings(text):
            match(top, [view], Rewrite(columns, _NO_ACCESSORY))
        return found

    def _readings(self, text: str) -> Iterator[list[Column]]:
        _, terms = terms_of(f"{text} ")
        if 0 < len(terms) <= PROFILE.max_words:
            yield (plain := [self._columns.plain[term] for term in terms])
            yield from self._columns.joined(terms, plain)

    def has_entry(self, listed: list[View], entry: Entry) -> bool:
        """A search is stocked if any of its spellings is."""
        return any(self.has(listed, text) for text in (entry.text, *(entry.aliases or ())))
