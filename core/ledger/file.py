"""A version's file of the changes that it has taken in. Nodes look things up in it without reading it whole."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import msgspec

from core.changes import Change, parse_changes
from core.index.arrays import read_arrays, strings_arrays, write_arrays
from core.index.flat import Strings
from core.ledger.ledger import Ledger, Record

_WIDE = b"\n"  # how the key of a change starts that is not of one row


def write_ledger(path: Path, ledger: Ledger, private_marks: Iterable[int]) -> None:
    """`private_marks` are those of the private entries that only the engine holds."""
    by_key = sorted(
        (key.encode(), msgspec.json.encode(list(some))) for key, some in groupby(ledger, attrgetter("key"))
    )
    write_arrays(
        path,
        strings_arrays("keys", (key for key, _ in by_key))
        | strings_arrays("changes", (changes for _, changes in by_key))
        | {"marks": array("Q", sorted(ledger.marks)), "private": array("Q", sorted(set(private_marks)))},
    )


class LedgerFile(Record):
    """One that is open for reading."""

    def __init__(self, path: Path) -> None:
        arrays = read_arrays(path)
        self._keys, self._changes = Strings(arrays, "keys"), Strings(arrays, "changes")
        self._marks, self._private = arrays["marks"], arrays["private"]
        self.has_marks = bool(self._marks or self._private)

    def under(self, key: str) -> Sequence[Change]:
        return list(self._within(*self._keys.find(key.encode(), False)))

    def wide(self) -> Iterator[Change]:
        return self._within(*self._keys.find(_WIDE, True))

    def has_mark(self, mark: int) -> bool:
        return _is_among(mark, self._marks) or _is_among(mark, self._private)

    def read(self) -> Ledger:
        return Ledger(self._within(0, self._keys.count), self._marks)

    def _within(self, first: int, end: int) -> Iterator[Change]:
        return (change for number in range(first, end) for change in parse_changes(self._changes.raw(number)))


def _is_among(mark: int, in_order: Sequence[int]) -> bool:
    return (at := bisect_left(in_order, mark)) < len(in_order) and in_order[at] == mark
