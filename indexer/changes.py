"""Puts and deletes as a new version takes them in.

A version holds the puts that no source has overruled as entries, and again as they were sent, in the file `puts`.
The next build starts from that file, so a put is never dropped.
"""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from core.changes import Change, Position, newest, parse_changes
from core.index.names import RUNS
from engine.stores import files
from engine.stores.journal import Journal
from engine.stores.version import Version
from engine.stores.versions import Versions
from indexer.rows import Origin, Row
from indexer.workspace import Workspace

_PUTS = "puts"


class VersionChanges(NamedTuple):
    """The changes that hold for a version, each by its id."""

    folded: dict[str, Change]  # the puts that it has as entries
    waiting: dict[str, Change]
    head: Position  # how far the journal was read

    def all(self) -> dict[str, Change]:
        return newest([*self.folded.values(), *self.waiting.values()])


def changes_of(versions: Versions, version: Version | None, workspace: Workspace) -> VersionChanges:
    """With no version, it is whatever the journal still has."""
    journal, folded = Journal(versions.state, versions.collection), []
    if version and (stored := version.manifest.files.get(_PUTS)):
        files.download(versions.engine, version.index, stored, path := workspace.folder / _PUTS, iter)
        folded = parse_changes(path.read_bytes())
    head = journal.head(since := version.manifest.position if version else journal.pruned())
    return VersionChanges(newest(folded), newest(journal.waiting(since, head)), head)


def live_changes(versions: Versions, workspace: Workspace) -> VersionChanges:
    """For the live version. If its index was deleted, an earlier one and the journal still have the changes."""
    finished = (version for version in reversed(versions.all()) if version.manifest.finished)
    return changes_of(versions, versions.last_live() or next(finished, None), workspace)


def write_puts(workspace: Workspace, changes: Iterable[Change]) -> list[Path]:
    if not (puts := [change for change in changes if change.names and not change.is_derived]):
        return []
    (path := workspace.folder / _PUTS).write_bytes(msgspec.json.encode(puts))
    return [path]


def with_unread_puts(rows: Iterable[Row], puts: dict[str, Change]) -> Iterator[Row]:
    """The rows are newer than the puts. Each one removes the put with its id from `puts`."""
    for row in rows:
        if puts and row.locale != RUNS:
            puts.pop(row.id, None)
        yield row
    yield from _rows_of(puts.values())


def overruled(rows: Iterable[Row], changes: Mapping[str, Change]) -> Iterator[Row]:
    """The changes are newer than the rows."""
    yield from (row for row in rows if row.id not in changes) if changes else rows
    yield from _rows_of(changes.values())


def _rows_of(changes: Iterable[Change]) -> Iterator[Row]:
    for change in changes:
        for name in change.names:
            data, facets = name.data or change.data, name.facets or change.facets
            origin: Origin = "counted" if change.is_derived and not name.variant else "listed"
            row = Row(
                name.text,
                name.count,
                data,
                tuple(name.aliases),
                variant=name.variant,
                origin=origin,
                facets=facets,
            )
            for scope in change.scopes or [""]:
                for locale in ("", *change.locales):
                    yield row._replace(row_id=change.row_id, scope=scope, locale=locale)
