"""Following a collection's journal for one version, with a copy on disk for when the engine is away."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from app.live.shelf import SharedShelf
from core.changes import Batch, Change, Position, later_of, parse_changes
from core.ledger.ledger import Ledger
from engine.stores.journal import Journal
from suggest.changes import Changes
from suggest.reader import Reader

_REST_SECONDS = 1.5  # Each step empties some caches, so a stream of changes is taken at every second poll.


class JournalCopy:
    """The batches that wait for a version, beside that version's files. A node's workers share it."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "changes.1.sqlite"  # with the number of its format

    def read(self) -> list[Batch]:
        if not self._path.exists():
            return []
        with self._opened() as db:
            rows = db.execute("SELECT position, after, changes FROM batches ORDER BY made")
            return [
                Batch(Position.model_validate_json(at), after, parse_changes(some))
                for at, after, some in rows
            ]

    def add(self, batches: Sequence[Batch]) -> None:
        rows = [
            (b.position.at, b.position.model_dump_json(), b.after, msgspec.json.encode(b.changes))
            for b in batches
        ]
        with self._opened() as db:
            db.executemany("INSERT OR IGNORE INTO batches VALUES (?, ?, ?, ?)", rows)

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.touch(0o600)  # It may hold private rows.
            with closing(sqlite3.connect(self._path, timeout=10)) as db, db:
                db.execute(
                    "CREATE TABLE IF NOT EXISTS batches (made REAL PRIMARY KEY, position, after, changes)"
                )
                yield db
        except sqlite3.Error as error:
            raise OSError(None, f"its copy of the changes failed: {error}") from None


class Follower:
    """A change that it has seen holds, even if the engine then loses it."""

    def __init__(self, reader: Reader, folder: Path) -> None:
        self._since, self._copy = reader.manifest.position, JournalCopy(folder)
        self.reader, self.changes = reader, Changes(reader, SharedShelf(folder))
        self._cursor: Position | None = None  # how far it has read the engine's journal
        self.lost: list[Change] = []  # those that it applies, and the journal lacks
        self._has_seen_a_loss = False
        self._resting_until = 0.0
        self.unsaved: list[Batch] = []
        self._apply(self._copy.read())

    def follow(self, journal: Journal, head: Position) -> None:
        if head.batches < self._since.batches and not self._has_seen_a_loss:
            self._has_seen_a_loss = journal.head().batches < self._since.batches
        head, cursor = later_of(head, self._since), self._cursor
        if head == cursor or time.monotonic() < self._resting_until:
            return
        if cursor and self._is_behind(head, cursor, journal):
            return
        batches = list(journal.read(cursor, head)) if cursor else []
        if not (cursor and batches and batches[0].after == cursor.at):
            # It has just started, or the journal is not the one that it was reading.
            batches = list(journal.read(self._since, head))
            if journal.pruned().batches <= self._since.batches:  # or else its version is no longer kept
                self.lost = list(self.changes.ledger)
        if self.lost:
            stored = Ledger(change for batch in batches for change in batch.changes)
            self.lost = stored.lacking(self.lost)
        self._apply(batches)
        self.unsaved.extend(batches)
        self._cursor = head
        self._resting_until = time.monotonic() + _REST_SECONDS if cursor else 0.0

    def take_over(self, earlier: "Follower", *, is_state_missing: bool) -> None:
        """After a loss, keep what only the follower of the version before knows."""
        if is_state_missing or earlier.lost or earlier._has_seen_a_loss:
            known = [*earlier.reader.ledger.read(), *earlier.changes.ledger]
            own = self.changes
            if kept := own.ledger.lacking(own.held.lacking(known)):
                # It is no batch of the journal, so it takes a time that none of those has.
                self.unsaved.append(Batch(own.position.model_copy(update={"at": -kept[0].at}), 0, kept))
                self.changes, self.lost = own.plus(kept, own.position), self.lost + kept

    def _is_behind(self, head: Position, cursor: Position, journal: Journal) -> bool:
        """Whether the given head is merely older than the one that it read when it was loaded."""
        return head.batches < cursor.batches and journal.head().batches >= cursor.batches

    def save(self) -> None:
        """Another thread may be in `follow`."""
        if batches := self.unsaved.copy():
            self._copy.add(batches)
            del self.unsaved[: len(batches)]

    def _apply(self, batches: Sequence[Batch]) -> None:
        if batches:
            changes = (change for batch in batches for change in batch.changes)
            self.changes = self.changes.plus(changes, batches[-1].position)
