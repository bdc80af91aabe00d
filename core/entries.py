"""What a version holds, and what a look-up returns."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import takewhile
from math import inf
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from core.folding import identity


class Entry(Struct, array_like=True, gc=False):
    """It is stored as a JSON array of its fields, in the table and in the engine."""

    rank: int  # 0 is the most popular entry of the version; no two entries share a rank
    text: str
    popularity: float  # the natural logarithm of the count
    data: dict[str, Any] | None
    aliases: list[str] | None
    variant: str = ""  # only in code, where case and repository tell apart entries with one name

    @property
    def name(self) -> str:
        """The same for an entry on each of its shelves."""
        text = self.text  # which is clean already
        return (text.lower() if text.isascii() else identity(text)) + self.variant


parse_entry = msgspec.json.Decoder(Entry).decode


class Run(Struct):
    """Entries that match one key in one way, best first."""

    entries: Iterable[Entry]
    whole: bool  # False if more entries may match than are listed. It may be known only once they are read.


class Found(NamedTuple):
    prefix: Run
    inner: Run


_CUT = Entry(0, "", inf, None, None)


def interleaved(one: Found, other: Found) -> Found:
    """Both, by popularity. A run stops where either input was cut, since the order is unknown from there."""

    return Found(_merged(one.prefix, other.prefix), _merged(one.inner, other.inner))


def _merged(*runs: Run) -> Run:
    def marked(run: Run) -> Iterator[Entry]:
        yield from run.entries
        if not run.whole:
            merged.whole = False
            yield _CUT

    entries = heapq.merge(*map(marked, runs), key=attrgetter("popularity"), reverse=True)
    merged = Run(takewhile(lambda entry: entry is not _CUT, entries), whole=True)
    return merged
