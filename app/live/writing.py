"""Puts and deletes, for the admin API and the command line alike."""

from collections.abc import Sequence
from functools import cached_property

from core.changes import MAX_BATCH, Change, Position, newest
from core.rows.cells import MAX_TEXT_CHARS, BadCellError
from core.rows.puts import PutReader
from core.text.folding import identity
from engine.stores.journal import Journal
from suggest.overlays import Overlays

_LONGEST_ID = 2 * MAX_TEXT_CHARS  # A text may stand for one, after its kind.


class Writer:
    """For one request or command. It reads the rows first, so that a bad one stops them all."""

    def __init__(self, journal: Journal, overlays: Overlays) -> None:
        self._journal, self._reader, self._changes = journal, overlays.reader, overlays.changes
        self._manifest = overlays.reader.manifest
        self.rows = PutReader(self._manifest.row_schema, self._is_private)

    def deletes_of(self, given: str | int) -> list[Change]:
        """Where texts stand for ids, any spelling of the text will do."""
        if not 0 < len(row_id := str(given).strip()) <= _LONGEST_ID:
            raise BadCellError(f"an id has 1 to {_LONGEST_ID:,} characters")
        schema, (kind, _, name) = self._manifest.row_schema, row_id.partition(":")
        if kind in schema.other_kinds:
            other_spelling = f"{kind}:{identity(name)}"
        else:
            other_spelling = row_id if "id" in schema.columns else identity(row_id)
        return [Change(one) for one in dict.fromkeys([row_id, other_spelling])]

    def finds_any(self, changes: Sequence[Change]) -> bool:
        """Whether an entry has one of their ids, or may have."""
        latest = self._waiting
        return not self._reader.has_every_entry or any(
            latest[one.id].names if one.id in latest else list(self._reader.ranks_of(one.id))
            for one in changes
        )

    def store(self, changes: Sequence[Change]) -> None:
        append = self._journal.append if len(changes) <= MAX_BATCH else self._journal.append_all
        append(changes, self._manifest.position)

    def _is_private(self, row_id: str) -> bool:
        """Or whether it may be. In a collection with no public rows, so is any new one."""
        reader, manifest = self._reader, self._manifest
        if manifest.private.entries and not (manifest.public.entries and manifest.private.is_complete):
            return True
        if not (manifest.private.entries or self._head.private > manifest.position.private):
            return False
        if row_id in self._waiting:
            return bool(self._waiting[row_id].scopes)
        if row_id in self._changes:
            return self._changes.is_private(row_id)
        return bool(reader.private and list(reader.ranks_of(row_id, reader.private)))

    @cached_property
    def _head(self) -> Position:
        return self._journal.head(self._manifest.position)

    @cached_property
    def _waiting(self) -> dict[str, Change]:
        """Those that the overlays do not have. On a node, they are the changes of the last second."""
        return newest(self._journal.waiting(self._changes.position, self._head))
