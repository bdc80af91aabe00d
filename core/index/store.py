"""A write-once file of sorted key-value sections, shared between processes through mmap."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol
from weakref import WeakValueDictionary

import lmdb

_MAX_SECTIONS = 24
_FIRST_MAP_BYTES = 64 << 20  # It doubles as needed, since address space may be limited too.
_BYTES_PER_COMMIT = 16 << 20  # an open transaction holds its pages in memory
_PAIR_BYTES = 150  # what Python takes for a pair, besides its value

Pair = tuple[bytes, bytes]

# LMDB lets a process map a file only once, and a rollback may return to a version still in use.
_mapped: WeakValueDictionary[tuple[int, int], lmdb.Environment] = WeakValueDictionary()
_mapping = threading.Lock()


class Lookups(Protocol):
    """Key-value pairs in key order."""

    @property
    def get(self) -> Callable[[bytes], bytes | None]: ...

    def scan(self, prefix: bytes) -> Iterator[Pair]: ...

    def has_prefix(self, prefix: bytes) -> bool: ...


class Sections(Protocol):
    """Named sets of pairs, in a file or in memory."""

    def section(self, name: str) -> Lookups: ...


class StoreWriter:
    """Writes each section once, in key order."""

    def __init__(self, environment: lmdb.Environment) -> None:
        self._environment = environment

    def put(self, section: str, pairs: Iterable[Pair]) -> None:
        with self.appending(section) as append:
            for key, value in pairs:
                append(key, value)

    @contextmanager
    def appending(self, section: str) -> Iterator[Callable[[bytes, bytes], None]]:
        database = self._environment.open_db(section.encode())
        batch: list[Pair] = []
        size = 0

        def append(key: bytes, value: bytes) -> None:
            nonlocal size
            batch.append((key, value))
            size += len(value) + _PAIR_BYTES
            if size > _BYTES_PER_COMMIT:
                commit()

        def commit() -> None:
            nonlocal size
            self._write(section, database, batch)
            batch.clear()
            size = 0

        yield append
        commit()

    def _write(self, section: str, database: Any, pairs: list[Pair]) -> None:
        try:
            with self._environment.begin(db=database, write=True) as transaction:
                offered, added = transaction.cursor().putmulti(pairs, append=True)
        except lmdb.MapFullError:
            self._environment.set_mapsize(2 * self._environment.info()["map_size"])
            return self._write(section, database, pairs)
        if added != offered:
            raise ValueError(f"Keys of section {section!r} are out of order: {added} of {offered} fit.")
        return None


@contextmanager
def write_store(path: Path) -> Iterator[StoreWriter]:
    with lmdb.open(
        str(path),
        subdir=False,
        lock=False,
        sync=False,
        map_size=_FIRST_MAP_BYTES,
        max_dbs=_MAX_SECTIONS,
        mode=0o600,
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


class Store:
    """A file that is open for reading. It stays mapped until the last of its sections is dropped."""

    def __init__(self, path: Path) -> None:
        status = path.stat()
        with _mapping:
            self._environment = _mapped.get((status.st_dev, status.st_ino)) or lmdb.open(
                str(path), subdir=False, readonly=True, lock=False, max_dbs=_MAX_SECTIONS
            )
            _mapped[status.st_dev, status.st_ino] = self._environment

    def section(self, name: str) -> Section:
        with _mapping:
            return Section(self._environment, name)
