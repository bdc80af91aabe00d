"""One version of a collection, and the entries in its index."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from core.errors import ForetypeError
from core.index.entries import parse_entry
from core.index.manifest import Manifest
from core.rows.row import Row
from engine.client import Engine
from engine.scroll import hits
from engine.stores.history import History

_RANK_STEP = Decimal("1e-18")  # too small to change a popularity, yet it keeps equal ones in their order


@dataclass(frozen=True)
class Version:
    """An index that one build made. It never changes once it is finished."""

    name: str
    index: str
    manifest: Manifest
    live: bool = False
    aliases: tuple[str, ...] = ()  # its own collection's, and any other that was pointed at it by hand

    @property
    def collection(self) -> str:
        return self.index.split(".")[1]

    def state(self, history: History) -> str:
        if self.live:
            return "live"
        if self.name == history.live:
            return "unaliased"
        if self.name in history.superseded:
            return "superseded"
        if self.name in history.retired:
            return "retired"
        if not self.manifest.finished:
            return "unfinished"
        return "staged" if all(check.passed for check in self.manifest.checks) else "refused"


def stored_rows(engine: Engine, version: Version) -> Iterator[Row]:
    """In no particular order."""
    found = hits(engine, version.index, fields=["entry", "prefix", "private_prefix", "counted"])
    return rows_in((hit.get("_source", {}) for hit in found), version.manifest)


def rows_in(documents: Iterable[dict[str, Any]], manifest: Manifest) -> Iterator[Row]:
    """A document is an entry in one locale, or else a chunk of a file."""
    expected, found = manifest.public.entries + manifest.private.entries, 0
    written_at = manifest.rows_written_at
    for document in (one for one in documents if "entry" in one):
        found += 1
        entry, completion = (
            parse_entry(document["entry"]),
            document.get("prefix") or document["private_prefix"],
        )
        row = Row.of(
            entry, completion["input"][0].partition("|")[0], document.get("counted", False), written_at
        )
        count = Decimal(row.count_) * (1 - entry.rank * _RANK_STEP)
        for scope in completion["contexts"]["scope"] if "contexts" in completion else [""]:
            yield row._replace(count_=count, scope=scope)
    if found != expected:
        raise ForetypeError(f"A version holds {found:,} entries of {expected:,}. Build it again.")
