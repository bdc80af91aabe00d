"""What a collection serves now, in every scope, and the changes that replace some of it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import and_

from msgspec.structs import replace

from core.changes import Change
from core.errors import ForetypeError
from core.index.entries import Entry
from core.rows.puts import name_of
from core.rows.row import Row
from suggest.overlays import Overlays


class Inventory:
    """The live version's entries, less those that changes have replaced, and with those that they have added."""

    def __init__(self, overlays: Overlays) -> None:
        reader, self._changes = overlays.reader, overlays.changes
        if not reader.has_every_entry:
            raise ForetypeError(
                "An update needs every entry in the table. Raise table_budget, and build again."
            )
        self.manifest, self._segments = reader.manifest, overlays.segments
        self._private = [one for one in self._segments if one.is_private]

    @property
    def has_private_entries(self) -> bool:
        return bool(self._private)

    def with_facets(self, *values: str, only_private: bool = False) -> Iterator[Entry]:
        for segment in self._private if only_private else self._segments:
            holders = reduce(and_, map(segment.having, values))
            yield from map(segment.entry, self._changes.current(segment, holders))

    def with_id(self, row_id: str) -> list[Row]:
        return self._changes.rows_of([row_id])[row_id]

    def rows_with_facets(self, *values: str) -> list[Row]:
        """Like `with_facets`, but as rows, which know their scopes."""
        found = self._changes.rows_of({entry.id for entry in self.with_facets(*values)})
        return [row for rows in found.values() for row in rows if set(values) <= set(row.facets)]

    def change_of(self, rows: Sequence[Row], scopes: Iterable[str]) -> Change:
        """The rows share an id."""
        names = [replace(name_of(row), data=row.data, facets=row.facets, variant=row.variant) for row in rows]
        within = None if rows[0].row_id else ("",)
        return Change(rows[0].id, names, rows[0].row_id, scopes=tuple(scopes), is_derived=True, within=within)
