"""A collection's ledger, from the places that hold its parts.

A version has a file of all the changes that it has taken in, and the journal has those since. The state index
also keeps the withdrawals that were pruned from the journal, in case every version is lost.
"""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from core.changes import Change, Position, parse_changes
from core.index.manifest import LEDGER, Manifest
from core.ledger.file import LedgerFile
from core.ledger.ledger import Held, Ledger, unlisted_puts
from core.ledger.settling import Settling
from core.rows.row import Row
from engine.client import Engine
from engine.stores import files
from engine.stores.journal import Journal
from engine.stores.state import State
from engine.stores.version import Version, stored_rows

PUTS = "puts"  # what release 0.1.0 stored in place of a ledger


class Known(NamedTuple):
    """All the changes of a collection, as far as the journal's head."""

    ledger: Ledger
    waiting: list[Change]  # those that the version it was read from lacks
    head: Position
    new_puts: list[Change]  # the waiting ones that replace no earlier put

    @classmethod
    def of(
        cls, held: Ledger, manifest: Manifest | None, changes: Iterable[Change], head: Position
    ) -> "Known":
        """From a version's own ledger, which gains the changes."""
        put_before = {put.id for put in held if put.names and not put.is_listed}
        waiting = held.add(Held(held, manifest).lacking(changes) if manifest else changes)
        return cls(held, waiting, head, [put for put in unlisted_puts(waiting) if put.id not in put_before])


def read_ledger(manifest: Manifest, fetch: Callable[[str, Path], None]) -> Ledger:
    """A version's own. `fetch` writes the version's file of that name to a path."""
    if not (name := next((one for one in (LEDGER, PUTS) if one in manifest.files), None)):
        return Ledger()
    with TemporaryDirectory() as folder:
        fetch(name, path := Path(folder, name))
        return LedgerFile(path).read() if name == LEDGER else Ledger(parse_changes(path.read_bytes()))


def held_by(engine: Engine, version: Version) -> Ledger:
    manifest = version.manifest
    held = read_ledger(
        manifest, lambda name, path: files.download(engine, version.index, manifest.files[name], path, iter)
    )
    if LEDGER not in manifest.files:  # Then only the journal may still know its deletes.
        journal = Journal(State(engine), version.collection)
        held.add([*journal.withdrawn(), *journal.waiting(journal.pruned(), manifest.position)])
    return held


def known_changes(
    engine: Engine, collection: str, version: Version | None, more: Iterable[Change] = ()
) -> Known:
    """With no version, it is what the state index has."""
    journal = Journal(State(engine), collection)
    head = journal.head(since := version.manifest.position if version else journal.pruned())
    changes = [*journal.waiting(since, head), *more]
    if not version:
        return Known.of(Ledger(), None, [*journal.withdrawn(), *changes], head)
    return Known.of(held_by(engine, version), version.manifest, changes, head)


def waiting_for(engine: Engine, version: Version) -> Settling:
    """What nodes apply on top of it."""
    manifest = version.manifest
    if changes := Journal(State(engine), version.collection).waiting(manifest.position):
        changes = Held(held_by(engine, version), manifest).lacking(changes)
    return Settling(Ledger(changes), manifest)


def served_rows(engine: Engine, version: Version, waiting: Settling) -> Iterator[Row]:
    """The rows that nodes would serve of it, without their copies in locales."""
    rows = Settling(waiting.ledger, version.manifest).of_all(stored_rows(engine, version))
    return (row for row in rows if not row.locale)
