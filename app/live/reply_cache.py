"""The public replies of one version. A change, a block or a trend ends only those that it could alter."""

from collections.abc import Iterable, Iterator
from mmap import MAP_PRIVATE, mmap

from app.http import Reply
from core.cache import Cache
from core.index.entries import Entry
from core.index.keys import spellings
from core.text.folding import Folded
from core.text.forms import own_words
from suggest.search import Threshold

_REPLY_BYTES = 450  # a cached reply, less its body
_SLOTS = 1 << 17
_START_CHARS = 16
_TOP_LEVEL = 10
_ANY = 0  # the slot of the replies that any entry could alter


class ReplyCache:
    """Most cached replies are full lists of completions. Only a popular entry with the typed start can alter one.

    A start and a level of popularity hash to a slot, which holds the last generation in which such an entry
    came or went.
    """

    def __init__(self) -> None:
        self._replies: Cache[tuple[bytes, Reply, int, int]] = Cache()
        self._altered = memoryview(mmap(-1, 4 * _SLOTS, MAP_PRIVATE)).cast(
            "I"
        )  # It takes memory only once written.

    def get(self, query_string: bytes) -> tuple[bytes, Reply, int, int] | None:
        """The ETag and the reply come first."""
        cached = self._replies.get(query_string)
        return cached if cached and self._altered[cached[2]] <= cached[3] else None

    def put(
        self, query_string: bytes, tag: bytes, reply: Reply, generation: int, threshold: Threshold | None
    ) -> None:
        slot = _slot(threshold.start, _level(threshold.popularity)) if threshold else _ANY
        self._replies.put(query_string, (tag, reply, slot, generation), len(reply.body) + _REPLY_BYTES)

    def alter(self, entries: Iterable[Entry], generation: int) -> None:
        """Call it before that generation answers."""
        self._altered[_ANY] = generation
        for entry in entries:
            for start, top_level in _reach(entry):
                for level in range(top_level + 1):
                    self._altered[_slot(start, level)] = generation


def _reach(entry: Entry) -> Iterator[tuple[str, int]]:
    """Each typed text whose list it could enter, with the highest level at which it could."""
    texts = [one for name in (entry.text, *(entry.aliases or ())) for one in spellings(name)]
    level = _level(entry.popularity)
    if entry.rank < 0:  # a trend
        folded, level = Folded(entry.text), _TOP_LEVEL
        texts += (folded.folded[word.start :] for word in own_words(folded))
    for text in texts:
        yield from ((text[:length], level) for length in range(min(len(text), _START_CHARS + 1)))
        yield from ((text, _TOP_LEVEL), (f"{text} ", _TOP_LEVEL))  # It is listed if it equals the typed text.


def _level(popularity: float) -> int:
    return int(min(max(popularity, 0), _TOP_LEVEL))


def _slot(start: str, level: int) -> int:
    return hash((start[:_START_CHARS], level)) % (_SLOTS - 1) + 1
