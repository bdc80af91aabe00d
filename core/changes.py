"""Puts, deletes and wider withdrawals between builds.

A collection's changes are a journal of numbered batches. Each version notes the position that the journal had
when its build started. The batches after that are "waiting": nodes apply them on top of that version.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct
from pydantic import BaseModel

from core.index.entries import values_of
from core.index.names import PUT, SEARCHED
from core.rows.row import Origin, Row

MAX_BATCH = 1_000
MAX_BATCH_BYTES = 16 << 20  # of a request
# Every worker holds the waiting changes in memory.
MAX_WAITING = 100_000
MAX_WAITING_BYTES = 256 << 20
MAX_POSTINGS = 10_000  # of one row

_BYTES_PER_LETTER, _BYTES_PER_POSTING = 25, 100
_POSTINGS_PER_SYMBOL = 20

Slot = tuple[str | None, tuple[str, ...] | None, bool, float | None]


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
    """A put, or with no names a withdrawal. Its subject says what its id is of.

    A `channel` moves from the scopes `within` to `scopes`. Its `facets` are its values of the facet `in`.
    A `message` loses an earlier wording. Its `facets` name its channel.
    """

    id: str
    names: list[Name] = []
    row_id: str = ""  # empty if its text stands for one
    data: str = ""  # a JSON object
    facets: tuple[str, ...] = ()
    scopes: tuple[str, ...] = ()  # their tags
    locales: tuple[str, ...] = ()
    at: float = 0.0  # the engine's time. Of two changes to a row, the later one holds.
    is_derived: bool = False  # whether it is an update of code or messages
    subject: Literal["row", "repository", "channel", "message", "author"] = "row"

    # Which of the rows with that id it names. None stands for all.
    language: str | None = None
    within: tuple[str, ...] | None = None  # the scopes' tags, with "" for the public

    is_unscoped: bool = False  # whether it names no scope, not even the public. Then it follows its source.
    is_listed: bool = False  # whether a source has had its row. If so, it ends when the source drops that.
    marks: tuple[int, ...] = ()  # of the texts that it withdraws
    # Of a patch: when each field was last changed, with 0 for `at`. The others follow their source.
    patched: dict[str, float] | None = None

    # Of a message.
    author: str = ""  # the tag
    phrases: frozenset[str] | None = None  # the tags of those that it has lost, if they are known
    edited: float | None = None  # when, by the chat's own clock. None if it was deleted.

    @property
    def key(self) -> str:
        """No row's id starts with a line break."""
        return self.id if self.subject == "row" else f"\n{self.subject}\n{self.id}"

    @property
    def is_deletion(self) -> bool:
        return not self.names and self.edited is None

    @property
    def slot(self) -> Slot:
        """What it names among the changes with its key. Each edit of a message withdraws another wording."""
        return self.language, self.within, bool(self.names), self.edited

    def covering_slots(self) -> Iterator[Slot]:
        """A newer change in any of these leaves nothing of this one."""
        # A private put also ends the public search for its text, which a delete in its scopes does not.
        only_a_put = bool(self.names) and "" not in (self.within or [""])
        for language in {None, self.language}:
            for within in {None, self.within}:
                yield language, within, True, self.edited
                if not (only_a_put and within):
                    yield language, within, False, self.edited

    @property
    def postings(self) -> int:
        """Each text is an entry in each locale, and is listed there under each facet value and scope."""
        shared = len(self.names) * (1 + len(self.facets) + len(self.scopes))
        own = sum(len(name.facets) + _POSTINGS_PER_SYMBOL * bool(name.variant) for name in self.names)
        return (1 + len(self.locales)) * (shared + own)

    @property
    def footprint(self) -> int:
        """Roughly the bytes that it takes in a worker."""
        searched = values_of(SEARCHED, self.facets)
        letters = sum(len(text) for name in self.names for text in (name.text, *name.aliases, *searched))
        in_one_locale = letters * _BYTES_PER_LETTER + len(self.names) * len(self.data)
        hashes = _BYTES_PER_POSTING * (len(self.marks) + len(self.phrases or ()))
        return (
            len(self.id)
            + hashes
            + in_one_locale * (1 + len(self.locales))
            + self.postings * _BYTES_PER_POSTING
        )

    def rows(self) -> Iterator[Row]:
        for name in self.names:
            data, facets = name.data or self.data, name.facets or (*self.facets, PUT)
            origin: Origin = "counted" if self.is_derived and not name.variant else "listed"
            for scope in self.scopes or [""]:
                for locale in ("", *self.locales):
                    head = name.text, name.count, data, tuple(name.aliases), locale, scope, name.variant
                    yield Row(*head, origin, facets, self.row_id, self.at, name.words)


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


parse_changes = msgspec.json.Decoder(list[Change]).decode


def later_of(one: Position, other: Position) -> Position:
    return max(one, other, key=lambda position: position.batches)
