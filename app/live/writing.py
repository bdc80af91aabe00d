"""Puts and deletes, for the admin API and the command line alike."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from core.changes import MAX_BATCH, Change, Position
from core.index.names import language_code, scope_tag
from core.ledger.identity import by_scope, named_in
from core.ledger.ledger import Ledger
from core.ledger.marks import marks_of
from core.rows.cells import MAX_TEXT_CHARS, BadCellError
from core.rows.fields import WHOLE
from core.rows.puts import PutReader, Standing
from core.rows.row import Row
from core.text.folding import identity
from engine.stores.journal import Journal
from suggest.overlays import Overlays

_LONGEST_ID = 2 * MAX_TEXT_CHARS  # A text may stand for one, after its kind.
_UNSTORED = 1e12  # Patches that are not stored yet count as newer than any real time.


class Writer:
    """For one request or command. It reads the rows first, so that a bad one stops them all."""

    def __init__(self, journal: Journal, overlays: Overlays) -> None:
        self._journal, self._reader, self._changes = journal, overlays.reader, overlays.changes
        self._manifest = manifest = overlays.reader.manifest
        self._latest = _UNSTORED
        self._known: dict[str, dict[str, list[Row]]] = {}
        # In a collection with no public rows, any new one may be private too.
        is_in_doubt = manifest.private.entries and not (
            manifest.public.entries and manifest.private.is_complete
        )
        standing = Standing(self._rows_of, bool(is_in_doubt), not self._reader.has_every_entry)
        self.rows = PutReader(manifest.row_schema, standing)

    def deletes_of(
        self, given: str | int, language: str | None = None, scopes: Sequence[str] = ()
    ) -> list[Change]:
        """In every language and scope, unless some are named. Where texts stand for ids, any spelling will do."""
        if not 0 < len(row_id := str(given).strip()) <= _LONGEST_ID:
            raise BadCellError(f"an id has 1 to {_LONGEST_ID:,} characters")
        schema, (kind, _, name) = self._manifest.row_schema, row_id.partition(":")
        is_other_kind = kind in schema.other_kinds
        other_spelling = f"{kind}:{identity(name)}" if is_other_kind else identity(row_id)
        # Beside rows with ids, a search still goes by its text.
        if (
            "id" in schema.columns
            and not is_other_kind
            and all(row.row_id for row in self._named(Change(other_spelling)))
        ):
            other_spelling = row_id
        within = tuple(sorted({scope and scope_tag(scope) for scope in scopes})) or None
        language = language and language_code(language)
        return [
            Change(one, language=language, within=within) for one in dict.fromkeys([row_id, other_spelling])
        ]

    def finds_any(self, changes: Sequence[Change]) -> bool:
        """Whether they name a row, or may."""
        return not self._reader.has_every_entry or any(map(self._named, changes))

    def store(self, changes: Sequence[Change]) -> None:
        append = self._journal.append if len(changes) <= MAX_BATCH else self._journal.append_all
        append([self._with_marks(self._still_opened(change)) for change in changes], self._manifest.position)

    def patches_of(self, given: Mapping[str, Any]) -> list[Change]:
        """A later patch of the same request builds on these."""
        changes = [
            self._with_marks(self._still_opened(self._over_earlier(one)))
            for one in self.rows.patches_of(given)
        ]
        self._latest += 1
        self._newer.add(replace(one, at=self._latest) for one in changes)
        for change in changes:
            self._known.pop(change.id, None)
        return changes

    def store_patches(self, changes: Sequence[Change]) -> None:
        """Raise OvertakenError if one of their rows has changed since it was read."""
        self._journal.append(changes, self._manifest.position, after=self._head)

    def _earlier(self, change: Change) -> list[Change]:
        records = (self._newer, self._changes.ledger, self._reader.ledger)
        return [
            one for record in records for one in record.under(change.id) if one.language == change.language
        ]

    def _over_earlier(self, patch: Change) -> Change:
        """It takes the place of the last change, and so must say what that one changed."""
        last = max(self._earlier(patch), key=attrgetter("at"), default=None)
        if patch.patched is None or not (last and last.names):
            return patch
        last_at = 0.0 if last.at > _UNSTORED else last.at
        before = {WHOLE: 0.0} if last.patched is None else last.patched
        return replace(patch, patched={field: at or last_at for field, at in before.items()} | patch.patched)

    def _still_opened(self, change: Change) -> Change:
        """A row that a put has made public stays so, though the next put names no scope."""
        earlier = self._earlier(change)
        if change.is_unscoped and any(one.names and not (one.scopes or one.is_unscoped) for one in earlier):
            return replace(change, is_unscoped=False)
        return change

    def _with_marks(self, change: Change) -> Change:
        """The next build may never see the row, so the change itself says which texts it withdraws."""
        staying = {(scope, name.text) for name in change.names for scope in change.scopes or [""]}
        gone = {
            one
            for row in self._named(change)
            if (row.scope, row.text) not in staying
            for one in row.spellings
        }
        if not change.names and "id" not in self._manifest.row_schema.columns:
            gone.update(
                (scope, change.id) for scope in change.within or [""]
            )  # It may be composed, or a trend.
        return replace(change, marks=tuple(sorted(marks_of(gone)))) if gone else change

    def _named(self, change: Change) -> list[Row]:
        return named_in(self._rows_of(change.id), change)

    def _rows_of(self, row_id: str) -> dict[str, list[Row]]:
        if row_id not in self._known:
            self._known[row_id] = by_scope(self._changes.rows_of([row_id], self._newer)[row_id])
        return self._known[row_id]

    @cached_property
    def _head(self) -> Position:
        return self._journal.head(self._manifest.position)

    @cached_property
    def _newer(self) -> Ledger:
        """The changes that the overlays do not have. On a node, they are those of the last second."""
        changes = self._journal.waiting(self._changes.position, self._head)
        return Ledger(self._changes.held.lacking(changes))
