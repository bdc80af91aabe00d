"""A write-once file of sorted key-value sections, shared between processes through mmap."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from weakref import WeakValueDictionary

import lmdb

_MAX_SECTIONS = 8
_MAP_SIZE = 1 << 38  # address space only: the file grows as it is written
_PAIRS_PER_COMMIT = 200_000  # an open transaction holds its pages in memory

Pair = tuple[bytes, bytes]

# LMDB lets a process map a file only once, and a rollback may return to a version still in use.
_mapped: WeakValueDictionary[tuple[int, int], lmdb.Environment] = WeakValueDictionary()
_mapping = threading.Lock()


class StoreWriter:
    def __init__(self, environment: lmdb.Environment) -> None:
        self._environment = environment

    def put(self, section: str, pairs: Iterable[tuple[bytes, bytes]]) -> None:
        """Write a whole section. The pairs must come in key order."""
        database = self._environment.open_db(section.encode())
        remaining = iter(pairs)
        while batch := list(islice(remaining, _PAIRS_PER_COMMIT)):
            with self._environment.begin(db=database, write=True) as transaction:
                offered, added = transaction.cursor().putmulti(batch, append=True)
            if added != offered:
                raise ValueError(f"Keys of section {section!r} are out of order: {added} of {offered} fit.")

    def read(self, section: str) -> Iterator[Pair]:
        with self._environment.begin(db=self._environment.open_db(section.encode())) as transaction:
            yield from transaction.cursor()


@contextmanager
def write_store(path: Path) -> Iterator[StoreWriter]:
    with lmdb.open(
        str(path), subdir=False, lock=False, sync=False, map_size=_MAP_SIZE, max_dbs=_MAX_SECTIONS, mode=0o600
    ) as environment:
        yield StoreWriter(environment)


class Section:
    """Threads may share it: the file never changes, and every scan has a cursor of its own."""

    def __init__(self, environment: lmdb.Environment, name: str) -> None:
        transaction = environment.begin(db=environment.open_db(name.encode(), create=False))
        self.get, self.cursor = transaction.get, transaction.cursor

    def scan(self, prefix: bytes) -> Iterator[tuple[bytes, bytes]]:
        """The pairs whose key starts with `prefix`, in key order."""
        cursor = self.cursor()
        if cursor.set_range(prefix):
            for pair in cursor:
                if not pair[0].startswith(prefix):
                    return
                yield pair

    def has_prefix(self, prefix: bytes) -> bool:
        cursor = self.cursor()
        return cursor.set_range(prefix) and cursor.key().startswith(prefix)


def read_store(path: Path, *names: str) -> list[Section]:
    """Open sections of a file, which stays mapped until the last of them is dropped."""
    status = path.stat()
    with _mapping:
        environment = _mapped.get((status.st_dev, status.st_ino)) or lmdb.open(
            str(path), subdir=False, readonly=True, lock=False, max_dbs=_MAX_SECTIONS
        )
        _mapped[status.st_dev, status.st_ino] = environment
        return [Section(environment, name) for name in names]
