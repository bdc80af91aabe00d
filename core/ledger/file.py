"""A version's file of the changes that it has taken in. Nodes look things up in it without reading it whole."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import msgspec

from core.changes import Change, parse_changes
from core.index.store import Pair, Store, write_store
from core.ledger.ledger import Ledger, Record

_ROW, _WIDE = b"r", b"w"
_MARK_BYTES = 8


def write_ledger(path: Path, ledger: Ledger, private_marks: Iterable[int]) -> None:
    """`private_marks` are those of the private entries that only the engine holds."""
    by_key = (list(some) for _, some in groupby(ledger, attrgetter("key")))
    with write_store(path) as store:
        store.put("changes", sorted((_key(some[0].key), msgspec.json.encode(some)) for some in by_key))
        store.put("marks", _pairs(ledger.marks))
        store.put("private", _pairs(private_marks))


class LedgerFile(Record):
    """One that is open for reading."""

    def __init__(self, path: Path) -> None:
        self._changes, self._marks, self._private = map(Store(path).section, ("changes", "marks", "private"))
        self.has_marks = self._marks.has_prefix(b"") or self._private.has_prefix(b"")

    def under(self, key: str) -> Sequence[Change]:
        return parse_changes(self._changes.get(_key(key)) or b"[]")

    def wide(self) -> Iterator[Change]:
        return self._starting(_WIDE)

    def has_mark(self, mark: int) -> bool:
        key = mark.to_bytes(_MARK_BYTES)
        return bool(self._marks.get(key) or self._private.get(key))

    def read(self) -> Ledger:
        return Ledger(self._starting(b""), (int.from_bytes(key) for key, _ in self._marks.scan(b"")))

    def _starting(self, start: bytes) -> Iterator[Change]:
        return (change for _, stored in self._changes.scan(start) for change in parse_changes(stored))


def _key(key: str) -> bytes:
    """A hash, since an id may be longer than LMDB allows."""
    return (_WIDE if key.startswith("\n") else _ROW) + hashlib.blake2s(key.encode(), digest_size=16).digest()


def _pairs(marks: Iterable[int]) -> Iterator[Pair]:
    return ((mark.to_bytes(_MARK_BYTES), b"1") for mark in sorted(set(marks)))
