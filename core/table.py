"""The prefix table: the best entries for any prefix, without the engine.

It holds the most popular entries of a version by rank, all of them if its budget allows, and the best
TOP_K hits of any prefix. A hit is a rank, plus INNER for an inner key, so sorted hits list prefix
matches first and then inner ones, each by popularity. An entry that is left out ranks below every
entry in the table, so the prefix matches found are always the best ones.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from struct import Struct

from core import prefixes
from core.index.entries import Entry, Found, Listed, parse_entry
from core.index.store import Section, read_store, write_store
from core.prefixes import Prefixes, write_prefixes

TOP_K = 64  # the largest `size`, and spares for blocks
INNER = 1 << 31

_CACHED_KEYS = 20_000
_FIRST = Struct("I").unpack_from


class Table:
    def __init__(self, path: Path, *, whole: bool) -> None:
        self._entries, *lists = read_store(path, "entries", *prefixes.SECTIONS)
        self._prefixes = Prefixes(*lists)
        self.whole = whole  # whether it holds every entry of its version
        self.entry = partial(_entry, self._entries)
        # The popularity of the first entry that `find` would give. Each keystroke of a typo asks much the same.
        self.best = lru_cache(_CACHED_KEYS)(partial(_best_popularity, self._prefixes, self._entries))

    def find(self, key: str) -> Found:
        hits = self.hits(key)
        split = bisect_left(hits, INNER)
        return Found(
            Listed(map(self.entry, hits[:split]), self.whole and split < TOP_K),
            Listed(map(self.entry, hits[split:]), self.whole and len(hits) < TOP_K),
        )

    def hits(self, key: str) -> Sequence[int]:
        prefix = key.encode()
        top = self._prefixes.top(prefix)
        return array("I", top) if top else _best(b"".join(self._prefixes.lists(prefix)))

    def entries(self) -> Iterator[Entry]:
        """By rank, on every shelf."""
        return (parse_entry(stored) for _, stored in self._entries.scan(b""))


def _entry(entries: Section, hit: int) -> Entry:
    return parse_entry(entries.get((hit % INNER).to_bytes(4)) or b"")


def _best_popularity(hits: Prefixes, entries: Section, key: str) -> float | None:
    lists = hits.lists(key.encode())
    return _entry(entries, min(map(_FIRST, lists))[0]).popularity if lists else None


def write_table(path: Path, entries: Iterable[tuple[int, str]], hits: Iterable[tuple[str, int]]) -> None:
    """Write `entries` (rank and JSON, in order) and their hits (sorted by key, then hit)."""
    lists = (
        (key.encode(), _pack([hit for _, hit in islice(group, 2 * TOP_K)]))
        for key, group in groupby(hits, key=itemgetter(0))
    )
    with write_store(path) as store:
        store.put("entries", ((rank.to_bytes(4), entry.encode()) for rank, entry in entries))
        write_prefixes(store, lists, lambda packed: _pack(_best(packed)))


def _pack(hits: Iterable[int]) -> bytes:
    return array("I", hits).tobytes()


def _best(packed: bytes) -> list[int]:
    """The best hit of each of the best TOP_K entries."""
    by_rank: dict[int, int] = {}
    for hit in sorted(array("I", packed)):
        by_rank.setdefault(hit % INNER, hit)
        if len(by_rank) == TOP_K:
            break
    return list(by_rank.values())
