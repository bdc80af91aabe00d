"""One version of a collection, and the entries in its index."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from core.changes import Change, newest
from core.index.entries import Entry, parse_entry
from core.index.manifest import Manifest
from engine.client import Engine
from engine.scroll import hits
from engine.stores.history import History
from engine.stores.journal import Journal
from engine.stores.state import State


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


class StoredEntry(NamedTuple):
    """An entry, with the place that it has in its version."""

    entry: Entry
    locale: str
    scopes: list[str]  # their tags; a public entry has none
    counted: bool  # True if it comes from what people in that scope wrote, and is in no list


def stored_entries(engine: Engine, version: Version) -> Iterator[StoredEntry]:
    """In no particular order."""
    for hit in hits(engine, version.index, fields=["entry", "prefix", "private_prefix", "counted"]):
        if "entry" in (document := hit.get("_source", {})):
            yield stored_entry(document)


def waiting_changes(engine: Engine, version: Version) -> dict[str, Change]:
    return newest(Journal(State(engine), version.collection).waiting(version.manifest.position))


def served_entries(engine: Engine, version: Version, waiting: Mapping[str, Change]) -> Iterator[StoredEntry]:
    """The entries that nodes would serve of it, without their copies in locales."""
    yield from (
        one for one in stored_entries(engine, version) if not one.locale and one.entry.id not in waiting
    )
    for change in waiting.values():
        yield from (StoredEntry(entry, "", list(change.scopes), False) for entry in change.entries())


def stored_entry(document: dict[str, Any]) -> StoredEntry:
    completion = document.get("prefix") or document["private_prefix"]
    return StoredEntry(
        parse_entry(document["entry"]),
        locale=completion["input"][0].partition("|")[0],
        scopes=completion["contexts"]["scope"] if "contexts" in completion else [],
        counted=document.get("counted", False),
    )
