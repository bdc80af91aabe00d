"""Lists of numbers under sorted keys, to be read for any prefix in a bounded number of steps.

    keys    key -> its list
    tops    prefix -> the lists of its keys, merged, for each prefix of more than SCAN_LIMIT keys

Any other prefix is answered by reading its few keys. Writing streams the keys, and holds only the
tops in memory.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, islice

from core.index.store import Pair, Section, StoreWriter

SECTIONS = ("keys", "tops")
SCAN_LIMIT = 16

Merge = Callable[[bytes], bytes]  # from several lists, end to end, to one


class Prefixes:
    def __init__(self, keys: Section, tops: Section) -> None:
        self._cursor, self.top = keys.cursor, tops.get

    def lists(self, prefix: bytes) -> list[bytes]:
        """Its top, or else the list of each of its keys."""
        cursor = self._cursor()
        if not (cursor.set_range(prefix) and cursor.key().startswith(prefix)):
            return []
        if top := self.top(prefix):
            return [top]
        found = []
        for key, numbers in cursor:  # `Section.scan` would cost twice as much
            if not key.startswith(prefix):
                break
            found.append(numbers)
        return found


def write_prefixes(store: StoreWriter, lists: Iterable[Pair], merge: Merge) -> None:
    """The lists must come in key order."""
    store.put("keys", lists)
    tops: list[Pair] = []
    _collect_tops(b"", store.read("keys"), merge, tops)
    store.put("tops", sorted(top for top in tops if top[0]))


def _collect_tops(prefix: bytes, keys: Iterator[Pair], merge: Merge, tops: list[Pair]) -> bytes:
    """Add the tops at and below `prefix`, given all its keys, and return its lists, end to end."""
    head = list(islice(keys, SCAN_LIMIT + 1))
    if len(head) <= SCAN_LIMIT:
        return b"".join([numbers for _, numbers in head])
    depth = len(prefix) + 1
    below = []
    # No comprehension, whose own frame would take the longest keys past Python's recursion limit.
    for longer, group in groupby(chain(head, keys), key=lambda pair: pair[0][:depth]):
        below.append(_collect_tops(longer, group, merge, tops))
    top = merge(b"".join(below))
    tops.append((prefix, top))
    return top
