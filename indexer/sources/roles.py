"""Giving roles to the columns of each of a source's files, so that no private row is taken for a public one."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from core.errors import ForetypeError
from core.index.names import facet_name
from core.rows.columns import (
    REPORT_NAMES,
    USUAL_NAMES,
    find_named,
    find_roles,
    listed,
    marks_as_private,
    plain,
    privacy_pattern,
    scope_lookalikes,
)
from core.rows.conditions import conditions_of
from core.sources import OWN_EVENTS, Role, Source
from indexer.context import Reading
from indexer.formats.sheet import Sheet

_SAMPLE_ROWS = 10_000


class RoleFinder:
    """Finds the roles in one source's files, and notes them for the summary and the gate."""

    def __init__(self, source: Source, wanted: Sequence[Role], reading: Reading) -> None:
        self._source, self._wanted, self._tally = source, wanted, reading.tally
        self._roles, self._scope_columns = reading.facts.roles, reading.scope_columns
        self._name = f"{source.kind} {', '.join(Path(path).name for path in source.paths[:10])}"
        if self._name in self._roles:  # Another source reads the same files.
            self._name += f" ({source.columns.get('text', 'text')})"
        self._files: dict[bool, str] = {}  # one with a scope column, and one without

    def find(self, sheet: Sheet) -> dict[Role, str]:
        self.accept(sheet, roles := self.roles(sheet))
        return roles

    def roles(self, sheet: Sheet, usual: Mapping[Role, Sequence[str]] = USUAL_NAMES) -> dict[Role, str]:
        usual = REPORT_NAMES if self._source.aggregated else usual
        return find_roles(sheet.source, list(sheet.cells), self._wanted, self._source.columns, usual)

    def accept(
        self,
        sheet: Sheet,
        roles: dict[Role, str],
        published: Sequence[str] | None = None,
        facets: Sequence[str] = (),
    ) -> None:
        """Note how the columns are used, and leave out the rows that fail `--where` or whose scope is in doubt."""
        if sheet.source != OWN_EVENTS:
            for column, condition in conditions_of(self._source.where).items():
                sheet.keep(
                    find_named(sheet.source, list(sheet.cells), "--where ", column), condition, self._tally
                )
            self._note_roles(sheet, roles)
            self._summarize(sheet, roles, published, facets)
            self._guard_scopes(sheet, roles.get("scope"), [*roles.values(), *(published or ())])

    def _guard_scopes(self, sheet: Sheet, column: str | None, used: Sequence[str]) -> None:
        if self._source.columns.get("scope") == "":
            return
        lookalikes = scope_lookalikes(sheet.cells, used)
        if column in sheet.missing:
            sheet.reject(
                f"{sheet.missing[column]} AND NOT {sheet.is_blank_row()}",
                "the row ends before its scope cell",
                self._tally,
            )
        if column:
            for other in lookalikes:
                misplaced = f"{sheet.is_blank(column)} AND NOT {sheet.is_blank(other)}"
                sheet.reject(misplaced, f"its scope is empty, but its {other!r} is not", self._tally)
        _refuse_unscoped_private_rows(sheet, column, used)
        if self._source.scope:  # Then no row is public.
            return
        earlier = self._scope_columns.setdefault(sheet.source, column)
        if bool(earlier) != bool(column):
            raise ForetypeError(
                f"{sheet.source}: one source takes its scopes from {earlier or column!r}, and another has none. "
                'Name that column in each. If a source is meant to be public, give it columns = { scope = "" }.'
            )
        if lookalikes and not column:
            raise ForetypeError(
                f"{sheet.source}: {lookalikes[0]!r} may say who can see a row. If so, add "
                f"--column scope={lookalikes[0]}. If every row is public, add --column scope= with no name."
            )
        self._files.setdefault(bool(column), sheet.source)
        if len(self._files) > 1:
            raise ForetypeError(
                f"{self._files[False]} has no scope column, but {self._files[True]} has one. Add the column, with "
                "empty cells for public rows, or name a scope for the rows that have none with --scope."
            )

    def _note_roles(self, sheet: Sheet, roles: dict[Role, str]) -> None:
        """A role counts for the source only if each of its files has it."""
        shares: dict[str, float] = {role: 0.0 for role, name in self._source.columns.items() if not name}
        for role, column in roles.items():
            # In JSON, a key that few rows have can vanish with those rows.
            sample = f"SELECT {sheet.cells[column]} AS cell FROM {sheet.table} LIMIT {_SAMPLE_ROWS}"
            sql = f"SELECT round(count(cell) / greatest(count(*), 1), 2) FROM ({sample})"
            shares[role] = sheet.workspace.row(sql)[0] if sheet.typed else 1.0
        if self._source.scope:
            shares["scope"] = 1.0
        shares |= {f"--facet {facet_name(column)}": 1.0 for column in self._source.facets}
        shares |= {f"--where {column.casefold()}": 1.0 for column in conditions_of(self._source.where)}
        before = self._roles.get(self._name, shares)
        self._roles[self._name] = {role: max(before[role], shares[role]) for role in shares if role in before}

    def _summarize(
        self, sheet: Sheet, roles: dict[Role, str], published: Sequence[str] | None, facets: Sequence[str]
    ) -> None:
        parts = ["Columns: " + ", ".join(f"{role} is {name!r}" for role, name in roles.items()) + "."]
        if published is not None:
            parts.append(f"Published as data: {listed(published)}.")
        if facets:
            parts.append(f"Facets: {listed(facets)}.")
        if self._source.search:
            parts.append(f"Also searched: {listed(self._source.search)}.")
        used = {
            *roles.values(),
            *(published or ()),
            *facets,
            *self._source.search,
            *conditions_of(self._source.where),
        }
        if unused := [name for name in sheet.cells if name not in used and not name.startswith(" ")]:
            parts.append(f"Left out: {listed(unused)}.")
        self._tally.note(" ".join(parts))
        skus = [name for name in unused if plain(name) == "sku"]
        if skus and "id" in self._wanted and "id" not in roles:
            self._tally.note(f"Rows with one text merge. To keep them apart, add --column id={skus[0]}.")


def _refuse_unscoped_private_rows(sheet: Sheet, scope: str | None, used: Sequence[str]) -> None:
    """A column such as `is_private` says that a row is not for everyone, but not who it is for."""
    unscoped = f"NOT {sheet.is_blank_row()} AND {sheet.is_blank(scope) if scope else 'true'}"
    for column in (name for name in sheet.cells if name not in used and privacy_pattern(name)):
        sheet.require_sure(column)
        cells = f"SELECT coalesce({sheet.cells[column]}, ''), min(rowid) FROM {sheet.table} WHERE {unscoped} GROUP BY 1"
        if rows := [row for cell, row in sheet.workspace.stream(cells) if marks_as_private(column, cell)]:
            raise ForetypeError(
                f"{next(sheet.places([min(rows)]))}: its {column!r} does not say that the row is public, and it has no "
                "scope. Name a scope column with --column scope=NAME, or leave such rows out with --where. "
                "If they are for everyone, add --column scope= with no name."
            )
