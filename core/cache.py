"""Caches that share one budget of bytes, however many collections a process serves.

Each has two generations. When the young ones together hold half the budget, they become the old ones,
and a hit in an old one is moved back. That forgets what is least recently used, as an LRU list would,
but a hit is one dictionary look-up and needs no lock. Freeing a whole generation would hold up
keystrokes for 30 ms, so a few forgotten values are freed for each one that a cache gains.
"""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary, ref

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
Key = bytes | str | tuple[object, ...]

DEFAULT_BUDGET = 80 << 20
_OVERHEAD_BYTES = 300
_FREED_AT_ONCE = 64


class Budget:
    """Counts what the caches gain, and ages them all together."""

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self._young_bytes = 0
        self.caches: WeakValueDictionary[int, Cache[Any] | Memo[Any, Any]] = WeakValueDictionary()
        # Those with forgotten values. The references are weak, so that a retired version is freed at once.
        self._to_free: list[ref[Cache[Any] | Memo[Any, Any]]] = []

    def charge(self, size: int) -> None:
        self._young_bytes += size
        if 2 * self._young_bytes > self.max_bytes:
            self._young_bytes = size
            references = self.caches.valuerefs()  # a copy, since another thread may add a cache
            for reference in references:
                if (cache := reference()) is not None:
                    cache.age()
            self._to_free = list(references)
        if self._to_free:
            self._free_some()

    def _free_some(self) -> None:
        for reference in self._to_free[-1:]:
            forgotten = {} if (cache := reference()) is None else cache.forgotten
            try:
                for _ in range(_FREED_AT_ONCE):
                    forgotten.popitem()
            except KeyError:
                forgotten.clear()  # Only this frees its table.
                del self._to_free[-1:]


BUDGET = Budget(DEFAULT_BUDGET)


class Cache(Generic[T]):
    """Values that its owner puts in, each with its size."""

    def __init__(self) -> None:
        self._young: dict[Key, tuple[T, int]] = {}
        self._old: dict[Key, tuple[T, int]] = {}
        self.forgotten: dict[Key, tuple[T, int]] = {}
        BUDGET.caches[id(self)] = self

    def get(self, key: Key) -> T | None:
        if item := self._young.get(key):
            return item[0]
        if item := self._old.get(key):
            self.put(key, *item)
            return item[0]
        return None

    def put(self, key: Key, value: T, size: int) -> None:
        BUDGET.charge(len(key) + size + _OVERHEAD_BYTES)
        self._young[key] = value, size

    def age(self) -> None:
        self.forgotten, self._old, self._young = self._old, self._young, {}


class Memo(dict[K, T]):
    """The results of a function. `memo[argument]` calls it unless the result is known."""

    def __init__(self, function: Callable[[K], T], size_of: Callable[[T], int] = lambda _: 0) -> None:
        self._function, self._size_of = function, size_of
        self._old: dict[K, T] = {}
        self.forgotten: dict[K, T] = {}
        BUDGET.caches[id(self)] = self

    def __missing__(self, key: K) -> T:
        old = self._old
        value = old[key] if key in old else self._function(key)
        BUDGET.charge(self._size_of(value) + _OVERHEAD_BYTES)
        self[key] = value
        return value

    def age(self) -> None:
        self.forgotten, self._old = self._old, self.copy()
        self.clear()
