"""Puts and deletes between builds.

A collection's changes are a journal of numbered batches. Each version notes the position that the journal had
when its build started. The batches after that are "waiting": nodes apply them on top of that version.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace
from pydantic import BaseModel

from core.index.entries import Entry, popularity_of

MAX_BATCH = 1_000
MAX_BATCH_BYTES = 16 << 20  # of a request
# Every worker holds the waiting changes in memory.
MAX_WAITING = 100_000
MAX_WAITING_BYTES = 256 << 20
MAX_POSTINGS = 10_000  # of one row

_BYTES_PER_LETTER, _BYTES_PER_POSTING = 25, 100
_POSTINGS_PER_SYMBOL = 20


class Name(Struct, omit_defaults=True, gc=False):
    """One text of a row that was put. A row has several if its text is a list."""

    text: str
    count: float
    aliases: list[str] = []
    words: str = ""  # as an entry stores them, so that nodes need no dictionaries
    # The names of one file of code differ in these.
    data: str = ""
    facets: tuple[str, ...] = ()
    variant: str = ""


class Change(Struct, omit_defaults=True, gc=False):
    """The newest word on an id. With no names, it is a delete."""

    id: str
    names: list[Name] = []
    row_id: str = ""  # empty if its text stands for one
    data: str = ""  # a JSON object
    facets: tuple[str, ...] = ()
    scopes: tuple[str, ...] = ()  # their tags
    locales: tuple[str, ...] = ()
    at: float = 0.0  # the engine's time. Of two changes to an id, the later one holds.
    is_derived: bool = (
        False  # if it comes from code or messages. The next build reads those anew, and ends it.
    )

    @property
    def postings(self) -> int:
        """Each text is an entry in each locale, and is listed there under each facet value and scope."""
        shared = len(self.names) * (1 + len(self.facets) + len(self.scopes))
        own = sum(len(name.facets) + _POSTINGS_PER_SYMBOL * bool(name.variant) for name in self.names)
        return (1 + len(self.locales)) * (shared + own)

    @property
    def footprint(self) -> int:
        """Roughly the bytes that it takes in a worker."""
        letters = sum(len(text) for name in self.names for text in (name.text, *name.aliases))
        in_one_locale = letters * _BYTES_PER_LETTER + len(self.names) * len(self.data)
        return len(self.id) + in_one_locale * (1 + len(self.locales)) + self.postings * _BYTES_PER_POSTING

    def entries(self) -> Iterator[Entry]:
        """They have no numbers yet."""
        for name in self.names:
            data = msgspec.json.decode(given) if (given := name.data or self.data) else None
            popularity, facets = popularity_of(name.count), list(name.facets or self.facets)
            entry = Entry(
                -1, name.text, popularity, data, name.aliases or None, name.variant, facets, self.row_id
            )
            yield replace(entry, stored_words=Raw(name.words.encode())) if name.words else entry


class Position(BaseModel, frozen=True):
    """A place in a journal, with totals of all that came before."""

    batches: int = 0
    changes: int = 0
    private: int = 0  # how many of the changes were private puts
    size: int = 0  # their footprints
    at: float = 0.0  # later than that of the position before, so it also tells batches apart

    def load_since(self, earlier: "Position") -> float:
        """The changes since then, as a share of those that may wait."""
        return max(
            (self.changes - earlier.changes) / MAX_WAITING, (self.size - earlier.size) / MAX_WAITING_BYTES
        )


class Batch(NamedTuple):
    """The changes of one request. They hold together, or not at all."""

    position: Position  # after it
    after: float  # the time of the position before it
    changes: list[Change]

    @property
    def made(self) -> float:
        """It stays the same if a batch that the engine lost is put back."""
        return self.changes[0].at


parse_changes = msgspec.json.Decoder(list[Change]).decode


def newest(changes: Iterable[Change]) -> dict[str, Change]:
    return {change.id: change for change in sorted(changes, key=lambda change: change.at)}


def later_of(one: Position, other: Position) -> Position:
    return max(one, other, key=lambda position: position.batches)
