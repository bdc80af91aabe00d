"""A segment in memory that entries are added to, while other threads read it.

Nothing is ever removed, and no value is changed in place. So a reader is safe if it looks only at the
entries that were there when it began.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

import msgspec
from pyroaring import BitMap

from core.index.entries import DERIVED, LARGEST, Entry
from core.index.keys import SCOPE, facet_key, facet_keys, text_keys, word_keys
from core.index.manifest import Part
from core.index.postings import NOTHING, TOP_K, Bitmap, PostingLists
from core.index.segment import Segment
from core.index.store import Lookups, Pair
from core.index.symbols import Symbol
from core.text.words import Word

FIRST_NUMBER = 1 << 30  # above every rank in a version
_NUMBERS_PER_POPULARITY = 1 << 15
_LEAF_RECORDS = 32
_START, _END, _DIGITS = "\1", "\0", 8  # A record is a number in hexadecimal, _START, a key and _END.


class Numbering:
    """Numbers entries in the order of their popularity, though they come in any order. It leaves gaps for that."""

    def __init__(self) -> None:
        self._taken: dict[int, int] = defaultdict(int)

    def next(self, popularity: float) -> int:
        step = round((LARGEST - popularity) * 1_000)
        while self._taken[step] == _NUMBERS_PER_POPULARITY:
            step += 1
        self._taken[step] += 1
        return FIRST_NUMBER + step * _NUMBERS_PER_POPULARITY + self._taken[step] - 1


class GrowingPostings(PostingLists):
    """A burst trie. A start with many keys has their union, and any other has its few records as one string."""

    def __init__(self) -> None:
        self._nodes: dict[str, Bitmap | str] = {}
        self._pending: dict[str, list[int]] = defaultdict(list)

    def add(self, key: str, number: int) -> None:
        """It is sure to be found only after `commit`."""
        key, nodes, depth = key + _END, self._nodes, 0
        while not isinstance(node := nodes.get(start := key[:depth], ""), str):
            self._pending[start].append(number)
            if depth == len(key):
                return
            depth += 1
        self._set_leaf(start, f"{node}{number:08x}{_START}{key}")

    def commit(self) -> None:
        while self._pending:
            start, numbers = self._pending.popitem()
            self._nodes[start] = BitMap(numbers, optimize=False) | self.starting(start)

    def starting(self, start: str) -> Bitmap:
        if (node := self._nodes.get(start)) is None:
            for depth in range(len(start) + 1):
                if isinstance(node := self._nodes.get(start[:depth], ""), str):
                    break
        if not isinstance(node, str):
            return node or NOTHING
        if (needle := _START + start) not in node:
            return NOTHING
        return BitMap([int(before[-_DIGITS:], 16) for before in node.split(needle)[:-1]], optimize=False)

    def first(self, start: str) -> Sequence[int]:
        return list(islice(self.starting(start), TOP_K))

    def exactly(self, key: str) -> Bitmap:
        return self.starting(key + _END)

    def has_any(self, start: str) -> bool:
        return bool(self.starting(start))

    def _set_leaf(self, start: str, records: str) -> None:
        if records.count(_END) <= _LEAF_RECORDS:
            self._nodes[start] = records
            return
        each = [record + _END for record in records.split(_END)[:-1]]
        below: dict[str, str] = defaultdict(str)
        if not start.endswith(_END):
            for record in each:
                below[record[_DIGITS + 1 :][: len(start) + 1]] += record
        for longer, some in below.items():  # These go first, so that a reader finds each key at every moment.
            self._set_leaf(longer, some)
        self._nodes[start] = BitMap([int(record[:_DIGITS], 16) for record in each], optimize=False)


class GrowingSection:
    """Key-value pairs in memory. `scan` and `has_prefix` see them as of the last `sort`."""

    def __init__(self) -> None:
        self.pairs: dict[bytes, bytes] = {}
        self.get = self.pairs.get
        self._sorted: list[bytes] = []

    def sort(self) -> None:
        if len(self.pairs) > len(self._sorted):
            self._sorted = sorted([*self._sorted, *islice(self.pairs, len(self._sorted), None)])

    def scan(self, prefix: bytes) -> Iterator[Pair]:
        keys = self._sorted
        following = (keys[at] for at in range(bisect_left(keys, prefix), len(keys)))
        return ((key, self.pairs[key]) for key in takewhile(lambda key: key.startswith(prefix), following))

    def has_prefix(self, prefix: bytes) -> bool:
        keys = self._sorted
        return (at := bisect_left(keys, prefix)) < len(keys) and keys[at].startswith(prefix)


class GrowingStore:
    """Sections in memory, and some that it borrows from a file."""

    def __init__(self, borrowed: dict[str, Lookups]) -> None:
        self.own: dict[str, GrowingSection] = defaultdict(GrowingSection)
        self._borrowed = borrowed

    def section(self, name: str) -> Lookups:
        return self._borrowed.get(name) or self.own[name]


class GrowingSegment(Segment):
    """The entries that were put since a version was built."""

    def __init__(self, store: GrowingStore) -> None:
        self._stored = store.own["entries"].pairs
        self._lists: dict[str, GrowingPostings] = defaultdict(GrowingPostings)
        super().__init__(store, Part(), self._lists.__getitem__)

    def add(self, entry: Entry, words: list[Word], locale: str, scopes: Sequence[str]) -> None:
        self._stored[entry.rank.to_bytes(4)] = msgspec.json.encode(entry)
        self.locales = self.locales | {locale}
        scope_keys = [facet_key(f"{SCOPE}:{tag}") for tag in scopes]
        symbol_keys = Symbol.of(entry.text, entry.variant, entry.data or {}).keys() if entry.variant else []
        for name, keys in (
            ("texts", text_keys(locale, entry.text, entry.aliases or ())),
            ("words", word_keys(words)),
            (
                "facets",
                facet_keys(locale, entry.facets, entry.row_id if entry.row_id.startswith(DERIVED) else "")
                + scope_keys
                + symbol_keys,
            ),
        ):
            for key in keys:
                self._lists[name].add(key, entry.rank)

    def commit(self) -> None:
        for lists in self._lists.values():
            lists.commit()
