"""A cache that is bounded in bytes."""

from typing import Generic, TypeVar

T = TypeVar("T")
Key = bytes | str | tuple[object, ...]

_OVERHEAD_BYTES = 300


class Cache(Generic[T]):
    """Two generations: when the young one is full it becomes the old one, and a hit there is moved back.

    That forgets what is least recently used, as an LRU list would, but a hit is one dictionary
    look-up and needs no lock.
    """

    def __init__(self, max_bytes: int) -> None:
        self._room = self._generation_bytes = max_bytes // 2
        self._young: dict[Key, tuple[T, int]] = {}
        self._old: dict[Key, tuple[T, int]] = {}

    def get(self, key: Key) -> T | None:
        if item := self._young.get(key):
            return item[0]
        if item := self._old.get(key):
            self.put(key, *item)
            return item[0]
        return None

    def put(self, key: Key, value: T, size: int) -> None:
        cost = len(key) + size + _OVERHEAD_BYTES
        if cost > self._room:
            self._old, self._young, self._room = self._young, {}, self._generation_bytes
        self._room -= cost
        self._young[key] = value, size

    def charge(self, size: int) -> None:
        """Count bytes that a value has gained since it was put."""
        self._room -= size
