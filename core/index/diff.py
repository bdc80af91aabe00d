"""What entered, left and moved between two versions, among their most popular entries."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from core.index.entries import Entry

COMPARED = 100_000


class Change(NamedTuple):
    """An entry's place in two versions. None means that it is not among the top entries."""

    text: str
    was: int | None  # its place, from 1
    now: int | None


def compare(before: Iterable[Entry], after: Iterable[Entry]) -> dict[str, list[Change]]:
    """The changes of each kind, those that people would notice most first."""
    old, new = _places(before), _places(after)
    moved = [
        Change(text, old[name][0], now)
        for name, (now, text) in new.items()
        if old.get(name, (now,))[0] != now
    ]
    return {
        "entered": [Change(text, None, now) for name, (now, text) in new.items() if name not in old],
        "left": [Change(text, was, None) for name, (was, text) in old.items() if name not in new],
        "moved": sorted(moved, key=lambda change: -abs(1 / (change.was or 1) - 1 / (change.now or 1))),
    }


def _places(entries: Iterable[Entry]) -> dict[str, tuple[int, str]]:
    places: dict[str, tuple[int, str]] = {}
    # An entry's copy in the global list outranks its copies in locales, so it is the one kept.
    for entry in islice(entries, COMPARED):
        places.setdefault(entry.key, (len(places) + 1, entry.text))
    return places
