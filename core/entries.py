"""What a version holds, and what a look-up returns."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import orjson


class Entry(NamedTuple):
    rank: int  # 0 is the most popular entry of the version; no two entries share a rank
    text: str
    popularity: float  # the natural logarithm of the count
    data: dict[str, Any] | None
    aliases: list[str] | None

    @classmethod
    def parse(cls, stored: str | bytes) -> "Entry":
        """An entry is stored as a JSON array of its fields, in the table and in the engine."""
        return cls._make(orjson.loads(stored))


class Run(NamedTuple):
    """Entries that match one key in one way, best first."""

    entries: Iterable[Entry]
    whole: bool  # False if more entries may match than are listed


class Found(NamedTuple):
    prefix: Run
    inner: Run
