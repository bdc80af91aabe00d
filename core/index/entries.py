"""What a version holds, and what a look-up returns."""

import heapq
from collections.abc import Iterable, Iterator
from math import inf
from operator import attrgetter
from typing import Any, NamedTuple, Protocol

import msgspec
from msgspec import Struct

from core.text.folding import identity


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


class Run(Protocol):
    """Entries that match one key in one way, best first. They can be read once."""

    whole: bool  # False if more entries may match than are listed. Ask only after reading them.

    def __iter__(self) -> Iterator[Entry]: ...


class Listed(Struct):
    entries: Iterable[Entry]
    whole: bool

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)


class Found(NamedTuple):
    prefix: Run
    inner: Run


def interleaved(one: Found, other: Found) -> Found:
    return Found(_Interleaved((one.prefix, other.prefix)), _Interleaved((one.inner, other.inner)))


_CUT = Entry(0, "", inf, None, None)


class _Interleaved(Struct):
    """By popularity. It stops where any of its runs was cut, since the order is unknown from there."""

    runs: Iterable[Run]
    whole: bool = True

    def __iter__(self) -> Iterator[Entry]:
        for entry in heapq.merge(*map(_marked, self.runs), key=attrgetter("popularity"), reverse=True):
            if entry is _CUT:
                self.whole = False
                return
            yield entry


def _marked(run: Run) -> Iterator[Entry]:
    yield from run
    if not run.whole:
        yield _CUT
