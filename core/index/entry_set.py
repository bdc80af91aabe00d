"""A set of one segment's entries. The scan tests it for each posting, so it is a plain bit for each entry."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator

import cython
from cython.cimports.core.index.flat import Field

_ONE = cython.declare(cython.ulonglong, 1)
_NO_BITS = array("Q", [0])


class EntrySet:
    """Like a `set` of the numbers below `size`. It gives them in order, which is the most popular first."""

    def __init__(self, size: cython.uint, entries: Iterable[int] = ()) -> None:
        self.size, self.blocks, self.counted = size, _NO_BITS * (size // 64 + 1), 0
        for entry in entries:
            self.add(entry)

    def add(self, entry: cython.uint) -> cython.int:
        self.blocks[entry // 64] |= _ONE << entry % 64
        self.counted = -1
        return 0

    def discard(self, entry: cython.uint) -> None:
        self.blocks[entry // 64] &= ~(_ONE << entry % 64)
        self.counted = -1

    def add_under(self, field: Field, key: str, is_start: cython.bint) -> None:
        first, end = field.keys.find(key.encode(), is_start)
        for at in range(field.posting_at[first], field.posting_at[end]):
            self.add(field.postings[at])

    def add_between(self, field: Field, low: str, high: str) -> None:
        """Under the keys from `low` up to, but not at, `high`."""
        first, _ = field.keys.find(low.encode(), False)
        end, _ = field.keys.find(high.encode(), False)
        for at in range(field.posting_at[first], field.posting_at[end]):
            self.add(field.postings[at])

    def has(self, entry: cython.uint) -> cython.bint:
        return self.blocks[entry // 64] >> entry % 64 & 1

    def count(self) -> cython.uint:
        if self.counted < 0:
            self.counted = 0
            for at in range(self.blocks.shape[0]):
                self.counted += _bits_in(self.blocks[at])
        return self.counted

    def next(self, entry: cython.uint) -> cython.uint:
        """The first member from that number on, or else `size`."""
        while entry < self.size and not self.has(entry):
            entry = entry + 1 if self.blocks[entry // 64] >> entry % 64 else (entry | 63) + 1
        return min(entry, self.size)

    def combined(self, other: EntrySet, operator: cython.char) -> EntrySet:
        result: EntrySet = EntrySet(self.size)
        result.counted = -1
        for at in range(self.blocks.shape[0]):
            own, others = self.blocks[at], other.blocks[at]
            result.blocks[at] = (
                own & others if operator == b"&" else own | others if operator == b"|" else own & ~others
            )
        return result

    def copy(self) -> EntrySet:
        return self | self

    def __and__(self, other: EntrySet) -> EntrySet:
        return self.combined(other, b"&")

    def __or__(self, other: EntrySet) -> EntrySet:
        return self.combined(other, b"|")

    def __sub__(self, other: EntrySet) -> EntrySet:
        return self.combined(other, b"-")

    def __invert__(self) -> EntrySet:
        everything: EntrySet = EntrySet(self.size)
        everything.blocks[:] = ~cython.cast(cython.ulonglong, 0)
        everything.blocks[self.size // 64] = (_ONE << self.size % 64) - 1
        return everything - self

    def __contains__(self, entry: cython.uint) -> bool:
        return self.has(entry)

    def __len__(self) -> int:
        return self.count()

    def __bool__(self) -> bool:
        return self.next(0) < self.size

    def __iter__(self) -> Iterator[int]:
        entry: cython.uint = self.next(0)
        while entry < self.size:
            yield entry
            entry = self.next(entry + 1)


@cython.cfunc
def _bits_in(block: cython.ulonglong) -> cython.int:
    """It sums pairs of bits, then fours, and then bytes."""
    ones: cython.ulonglong = ~cython.cast(cython.ulonglong, 0) // 255  # a one in each byte
    block -= block >> 1 & ones * 0x55
    block = (block & ones * 0x33) + (block >> 2 & ones * 0x33)
    return (block + (block >> 4) & ones * 0x0F) * ones >> 56
