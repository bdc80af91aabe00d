"""The prefix table: the best entries for any prefix, without the engine.

It holds the most popular entries of a version, all of them if its budget allows, in three sections:

    entries   rank -> the entry, as JSON
    keys      key -> its best TOP_K hits
    tops      prefix -> its best TOP_K hits, for each prefix of more than SCAN_LIMIT keys

Any other prefix is answered by reading its few keys. A hit is a rank, plus INNER for an inner key,
so sorted hits list prefix matches first and then inner ones, each by popularity. An entry that is
left out ranks below every entry in the table, so the prefix matches found are always the best ones.

Writing streams the keys, and holds only the tops in memory.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path
from struct import Struct

from core.entries import Entry, Found, Run, parse_entry
from core.store import Pair, Section, read_store, write_store

TOP_K = 64  # the largest `size`, and spares for blocks
SCAN_LIMIT = 16
INNER = 1 << 31

_CACHED_KEYS = 20_000
_FIRST = Struct("I").unpack_from


class Table:
    def __init__(self, path: Path, *, whole: bool) -> None:
        self._entries, self._keys, self._tops = read_store(path, "entries", "keys", "tops")
        self.whole = whole  # whether it holds every entry of its version
        # The popularity of the first entry that `find` would give. Each keystroke of a typo asks much the same.
        self.best = lru_cache(_CACHED_KEYS)(partial(_best_popularity, self._entries, self._keys, self._tops))

    def find(self, *keys: str) -> Found:
        """The best entries that match any of the keys."""
        if len(keys) == 1 and (top := self._tops.get(keys[0].encode())):
            hits: Sequence[int] = array("I", top)
        else:
            present = self._keys.having(map(str.encode, keys))
            packed = [self._tops.get(key) or b"".join(self._keys.values(key)) for key in present]
            hits = _best(array("I", b"".join(packed)))
        split = bisect_left(hits, INNER)
        return Found(
            Run(map(self._entry, hits[:split]), self.whole and split < TOP_K),
            Run(map(self._entry, hits[split:]), self.whole and len(hits) < TOP_K),
        )

    def having(self, tags: Sequence[str], key: str) -> tuple[str, ...]:
        """The scopes in which some key starts so."""
        found = self._keys.having([(tag + key).encode() for tag in tags])
        return tuple(prefix[: -len(key.encode())].decode() for prefix in found)

    def keys(self, prefix: str, limit: int) -> list[str]:
        return [key.decode() for key, _ in islice(self._keys.scan(prefix.encode()), limit)]

    def entries(self) -> Iterator[Entry]:
        """By rank, on every shelf."""
        return (parse_entry(stored) for _, stored in self._entries.scan(b""))

    def _entry(self, hit: int) -> Entry:
        return parse_entry(self._entries.get((hit % INNER).to_bytes(4)) or b"")


def _best_popularity(entries: Section, keys: Section, tops: Section, key: str) -> float | None:
    encoded = key.encode()
    found = [top] if (top := tops.get(encoded)) else keys.values(encoded)
    if not found:
        return None
    rank = min(map(_FIRST, found))[0] % INNER
    return parse_entry(entries.get(rank.to_bytes(4)) or b"").popularity


def write_table(path: Path, entries: Iterable[tuple[int, str]], hits: Iterable[tuple[str, int]]) -> None:
    """Write `entries` (rank and JSON, in order) and their hits (sorted by key, then hit)."""
    with write_store(path) as store:
        store.put("entries", ((rank.to_bytes(4), entry.encode()) for rank, entry in entries))
        by_key = groupby(hits, key=itemgetter(0))
        store.put(
            "keys",
            ((key.encode(), _pack([hit for _, hit in islice(group, 2 * TOP_K)])) for key, group in by_key),
        )
        tops: list[Pair] = []
        _collect_tops(b"", store.read("keys"), tops)
        store.put("tops", sorted(top for top in tops if top[0]))


def _collect_tops(prefix: bytes, keys: Iterator[Pair], tops: list[Pair]) -> bytes:
    """Add the tops at and below `prefix`, given all its keys, and return hits that include its best."""
    head = list(islice(keys, SCAN_LIMIT + 1))
    if len(head) <= SCAN_LIMIT:
        return b"".join([hits for _, hits in head])
    depth = len(prefix) + 1
    children = groupby(chain(head, keys), key=lambda pair: pair[0][:depth])
    below = b"".join([_collect_tops(longer, group, tops) for longer, group in children])
    best = _pack(_best(array("I", below)))
    tops.append((prefix, best))
    return best


def _pack(hits: Iterable[int]) -> bytes:
    return array("I", hits).tobytes()


def _best(hits: Iterable[int]) -> list[int]:
    """The best hit of each of the best TOP_K entries."""
    by_rank: dict[int, int] = {}
    for hit in sorted(hits):
        by_rank.setdefault(hit % INNER, hit)
        if len(by_rank) == TOP_K:
            break
    return list(by_rank.values())
