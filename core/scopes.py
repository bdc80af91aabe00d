"""The private table, as one caller sees it.

Its keys begin with a scope's tag, so a look-up cannot stray from the caller's scopes. To spare a
look-up in each of hundreds, an index lists the scopes that hold a prefix, by their best hit. It only
orders the work: without it, the answers are the same.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from heapq import heappop, heappush
from itertools import chain, groupby
from operator import itemgetter

from msgspec import Struct

from core import prefixes
from core.index.entries import Entry, Found
from core.index.store import Section, StoreWriter
from core.prefixes import Prefixes, write_prefixes
from core.table import INNER, TOP_K, Table

SECTIONS = ("numbers", *prefixes.SECTIONS)

_NUMBERS = 1 << 32  # An item of the index is a hit times this, plus its scope's number.
_BYTES_PER_LOOKUP = 800  # So much of the index takes as long to read as one scope does.
_CACHED_CALLERS = 256


class ScopeIndex:
    def __init__(self, numbers: Section, keys: Section, tops: Section) -> None:
        self.prefixes = Prefixes(keys, tops)
        self.numbered = lru_cache(_CACHED_CALLERS)(partial(_numbered, numbers))


class ScopedTable:
    def __init__(self, table: Table, index: ScopeIndex | None, tags: tuple[str, ...]) -> None:
        self._table, self._index, self._tags, self.whole = table, index, tags, table.whole

    def find(self, key: str) -> Found:
        return Found(*(_Merged(self._table, key, self._leaders(key), tier) for tier in (0, INNER)))

    def best(self, key: str) -> float | None:
        """The popularity of the first entry that `find` would give."""
        return next((entry.popularity for entry in chain(*self.find(key))), None)

    def _leaders(self, key: str) -> Iterator[tuple[int, str]]:
        """The scopes that may hold the key, each after a hit that none of its own is better than."""
        items = b"".join(self._index.prefixes.lists(key.encode())) if self._index else b""
        if not self._index or len(items) > _BYTES_PER_LOOKUP * len(self._tags):
            yield from ((0, tag) for tag in self._tags)
        elif items:
            unread = dict(self._index.numbered(self._tags))
            for item in sorted(array("Q", items)):
                if tag := unread.pop(item % _NUMBERS, None):
                    yield item // _NUMBERS, tag


class _Merged(Struct):
    """The prefix matches or the inner ones. A scope is read when its best hit is due, and a text is listed once."""

    table: Table
    key: str
    leaders: Iterator[tuple[int, str]]
    tier: int
    whole: bool = False

    def __iter__(self) -> Iterator[Entry]:
        waiting: list[int] = []
        names: set[str] = set()
        known = end = self.tier + INNER  # Past `known`, some scope has more hits than the table lists.
        for best, tag in chain(self.leaders, [(end, "")]):
            while waiting and waiting[0] < best:
                if waiting[0] > known:
                    return
                entry = self.table.entry(heappop(waiting))
                if (name := entry.name) not in names:
                    names.add(name)
                    yield entry
            if best >= end:
                break
            hits = self.table.hits(tag + self.key)
            known = min(known, hits[-1]) if len(hits) == TOP_K else known
            for hit in hits[bisect_left(hits, self.tier) : bisect_left(hits, end)]:
                heappush(waiting, hit)
        self.whole = self.table.whole and known == end


def write_scope_index(
    store: StoreWriter, numbers: Iterable[tuple[str, int]], hits: Iterable[tuple[str, int, int]]
) -> None:
    """Write the scopes' tags and numbers, in order, and each key with a hit and its scope's number, by key."""
    store.put("numbers", ((tag.encode(), number.to_bytes(4)) for tag, number in numbers))
    lists = (
        (key.encode(), array("Q", [hit * _NUMBERS + number for _, hit, number in group]).tobytes())
        for key, group in groupby(hits, key=itemgetter(0))
    )
    write_prefixes(store, lists, _best_of_each_scope)


def _best_of_each_scope(packed: bytes) -> bytes:
    best = {item % _NUMBERS: item for item in sorted(array("Q", packed), reverse=True)}
    return array("Q", sorted(best.values())).tobytes()


def _numbered(numbers: Section, tags: tuple[str, ...]) -> dict[int, str]:
    return {int.from_bytes(number): tag for tag in tags if (number := numbers.get(tag.encode()))}
