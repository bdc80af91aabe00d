"""Posting lists: the numbers of the entries under each key, to be read for any start of a key.

Entries are numbered by popularity, so the first K numbers of a list, or of an intersection, are its top K.
Two sections hold the lists:

    NAME          key -> the first TOP_K numbers
    NAME.bitmaps  key -> all the numbers as a Roaring bitmap, if there are that many

A start of more than SCAN_LIMIT keys has the union of their lists stored too, under itself and the byte 0xFF.
So any read touches at most SCAN_LIMIT keys. Writing streams the keys, and holds one union for each byte of a key.
"""

import re
from abc import ABC, abstractmethod
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice

from pyroaring import AbstractBitMap, BitMap, FrozenBitMap

from core.cache import Cache
from core.index.store import Pair, Section, Store, StoreWriter

TOP_K = 64  # the largest `size`, and spares for blocks
SCAN_LIMIT = 16

_UNION = b"\xff"  # It is in no UTF-8 text, and sorts after all the keys that the union covers.
_BLOCK_BYTES = 64
_FULL = TOP_K * array("I").itemsize

Bitmap = AbstractBitMap
NOTHING: Bitmap = FrozenBitMap()


class PostingLists(ABC):
    """The numbers under each key."""

    @abstractmethod
    def first(self, start: str) -> Sequence[int]:
        """The first TOP_K numbers under the keys that start so."""

    @abstractmethod
    def starting(self, start: str) -> Bitmap:
        """All the numbers under the keys that start so."""

    @abstractmethod
    def exactly(self, key: str) -> Bitmap: ...

    @abstractmethod
    def has_any(self, start: str) -> bool: ...

    def containing(self, start: str, pieces: Collection[str]) -> Bitmap:
        """At least the numbers under the keys that start so and hold one of the pieces."""
        return self.starting(start)

    def under_all(self, keys: Sequence[str]) -> Bitmap:
        """The numbers that are under each of these word keys. One that lacks its final space is a start."""
        common = NOTHING
        for key in keys:
            bitmap = self.exactly(key) if key[-1] == " " else self.starting(key)
            if not (common := common & bitmap if common else bitmap):
                break
        return common


class Postings(PostingLists):
    """One set of posting lists in a file."""

    def __init__(self, store: Store, name: str) -> None:
        self._firsts, self._bitmaps = store.section(name), store.section(f"{name}.bitmaps")
        # Only long lists are worth keeping.
        self._lists: Cache[Bitmap] = Cache()
        self._intersections: Cache[Bitmap] = Cache()
        self._unions: Cache[Bitmap] = Cache()

    def first(self, start: str) -> Sequence[int]:
        prefix = start.encode()
        if union := self._firsts.get(prefix + _UNION):
            return array("I", union)
        lists = [numbers for _, numbers in _scan(self._firsts, prefix)]
        if len(lists) == 1:
            return array("I", lists[0])
        return sorted(set(array("I", b"".join(lists))))[:TOP_K]

    def starting(self, start: str) -> Bitmap:
        if (bitmap := self._unions.get(start)) is not None:
            return bitmap
        prefix = start.encode()
        if numbers := self._firsts.get(prefix + _UNION):
            bitmap = self._bitmap(prefix + _UNION, numbers)
        elif lists := _scan(self._firsts, prefix):
            bitmap = BitMap(array("I", b"".join([numbers for _, numbers in lists])), optimize=False)
            for key, numbers in lists:
                if len(numbers) == _FULL:
                    bitmap |= self._bitmap(key, numbers)
        else:
            return NOTHING
        if len(bitmap) >= TOP_K:
            self._unions.put(start, bitmap, bytes_of(bitmap))
        return bitmap

    def exactly(self, key: str) -> Bitmap:
        if (bitmap := self._lists.get(key)) is not None:
            return bitmap
        if not (numbers := self._firsts.get(key.encode())):
            return NOTHING
        bitmap = self._bitmap(key.encode(), numbers)
        if len(numbers) == _FULL:
            self._lists.put(key, bitmap, bytes_of(bitmap))
        return bitmap

    def under_all(self, keys: Sequence[str]) -> Bitmap:
        if len(keys) <= 2:
            return PostingLists.under_all(self, keys)
        # The next keystroke will ask the same, but for the last key.
        if (known := self._intersections.get(earlier := tuple(keys[:-1]))) is None:
            known = self.under_all(earlier)
            self._intersections.put(earlier, known, bytes_of(known))
        return known & self.under_all(keys[-1:]) if known else NOTHING

    def containing(self, start: str, pieces: Collection[str]) -> Bitmap:
        """It reads every key that starts so."""
        holds_a_piece, union = re.compile("|".join(map(re.escape, pieces)).encode()).search, BitMap()
        for key, numbers in self._firsts.scan(start.encode()):
            if holds_a_piece(key) and not key.endswith(_UNION):
                union |= self._bitmap(key, numbers)
        return union

    def under(self, start: str) -> Iterator[tuple[str, Bitmap]]:
        """Each key that starts so, with its numbers."""
        for key, numbers in self._firsts.scan(start.encode()):
            if not key.endswith(_UNION):
                yield key.decode(), self._bitmap(key, numbers)

    def has_any(self, start: str) -> bool:
        return self._firsts.has_prefix(start.encode())

    def _bitmap(self, key: bytes, first_numbers: bytes) -> Bitmap:
        if len(first_numbers) < _FULL:
            return BitMap(array("I", first_numbers), optimize=False)
        return BitMap.deserialize(self._bitmaps.get(key) or b"")


def bytes_of(bitmap: Bitmap | None) -> int:
    """About how much memory it takes. Each block of 65,536 numbers that it has any of is allocated apart."""
    if not bitmap:
        return 0
    blocks = min(len(bitmap), (bitmap.max() - bitmap.min() >> 16) + 1)
    return bitmap.__sizeof__() + _BLOCK_BYTES * blocks


def _scan(section: Section, prefix: bytes) -> list[Pair]:
    """`Section.scan` would cost twice as much."""
    cursor, found = section.cursor(), []
    if cursor.set_range(prefix):
        for pair in cursor:
            if not pair[0].startswith(prefix):
                break
            found.append(pair)
    return found


def write_postings(store: StoreWriter, name: str, lists: Iterable[tuple[bytes, list[int]]]) -> None:
    """The lists must come in key order, and none may repeat a number."""
    with store.appending(name) as add_first, store.appending(f"{name}.bitmaps") as add_bitmap:

        def add(key: bytes, numbers: list[int] | BitMap) -> None:
            if len(numbers) < TOP_K:
                add_first(key, array("I", sorted(numbers)).tobytes())
            else:
                bitmap = BitMap(numbers)
                add_first(key, array("I", islice(bitmap, TOP_K)).tobytes())
                add_bitmap(key, bitmap.serialize())

        def write(prefix: bytes, below: Iterator[tuple[bytes, list[int]]]) -> BitMap:
            """Write all the lists whose keys start with the prefix, and return their union."""
            head = list(islice(below, SCAN_LIMIT + 1))
            if len(head) <= SCAN_LIMIT:
                for key, numbers in head:
                    add(key, numbers)
                return BitMap(array("I", chain.from_iterable([some for _, some in head])), optimize=False)
            union = BitMap()
            depth = len(prefix) + 1
            for longer, group in groupby(chain(head, below), key=lambda pair: pair[0][:depth]):
                union |= write(longer, group)
            add(prefix + _UNION, union)
            return union

        write(b"", iter(lists))
