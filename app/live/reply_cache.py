"""The public replies of one version. A change, a block or a trend ends only those that it could alter."""

from array import array
from collections.abc import Iterable

from app.http import Reply
from core.cache import Cache
from core.index.entries import Entry
from core.index.keys import spellings

CACHE_BYTES = 32 << 20
_REPLY_BYTES = 450  # a cached reply, less its body
_SLOTS = 1 << 16
_START_CHARS = 8
_ANY = 0  # the slot of the replies that any entry could alter


class ReplyCache:
    """Most cached replies are full lists of completions, which only an entry with the typed start can alter.

    Each start hashes to a slot, which holds the last generation in which such an entry came or went.
    """

    def __init__(self) -> None:
        self._replies: Cache[tuple[bytes, Reply, int, int]] = Cache(CACHE_BYTES)
        self._altered = array("I", [0]) * _SLOTS

    def get(self, query_string: bytes) -> tuple[bytes, Reply, int, int] | None:
        """The ETag and the reply come first."""
        cached = self._replies.get(query_string)
        return cached if cached and self._altered[cached[2]] <= cached[3] else None

    def put(self, query_string: bytes, tag: bytes, reply: Reply, generation: int, start: str | None) -> None:
        """`start` is the folded text, if the reply depends on its completions alone."""
        slot = _ANY if start is None else _slot(start)
        self._replies.put(query_string, (tag, reply, slot, generation), len(reply.body) + _REPLY_BYTES)

    def alter(self, entries: Iterable[Entry], generation: int) -> None:
        """Call it before that generation answers."""
        self._altered[_ANY] = generation
        for entry in entries:
            for spelling in (one for name in (entry.text, *(entry.aliases or ())) for one in spellings(name)):
                for length in range(min(len(spelling) + 1, _START_CHARS) + 1):
                    self._altered[_slot(f"{spelling} "[:length])] = generation


def _slot(start: str) -> int:
    return hash(start[:_START_CHARS]) % (_SLOTS - 1) + 1
