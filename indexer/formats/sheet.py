"""Any table source, once DuckDB has read it: cells as text, and a way back to their lines."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from math import inf
from typing import Any

from core.errors import ForetypeError
from core.index.left_out import MAX_RECORDS
from core.rows.cells import BAD_SCOPE, scopes_in
from core.rows.conditions import Condition
from core.text.markup import without_markup
from indexer.tally import SHOWN_BAD_ROWS, Tally
from indexer.workspace import Workspace

_BATCH_BYTES = 2 << 20
_DUCKDB_BATCH_ROWS = 2_048


@dataclass
class Sheet:
    """One file's rows, in a table of the workspace."""

    workspace: Workspace
    source: str
    table: str  # its `rowid` numbers the rows in file order
    cells: dict[str, str]  # column name -> SQL for its text
    places: Callable[[Sequence[int]], Iterator[str]]  # row ids -> "file, line N"
    typed: dict[str, str] = field(default_factory=dict)  # column name -> SQL for its JSON, if it has types
    missing: dict[str, str] = field(default_factory=dict)  # column name -> SQL for "the row ends before it"
    separator: str = ""
    doubts: dict[str, str] = field(default_factory=dict)  # column name -> why an empty cell may not be
    written_at: float = inf  # the engine's time when its file was last written
    title: str = ""  # the column of the texts, if the rows that are skipped are to be recorded

    def require_sure(self, column: str) -> None:
        """For a column whose empty cells decide who sees a row, or which row it is."""
        if column in self.doubts:
            raise ForetypeError(f"{self.source}: {column!r} cannot be read, since {self.doubts[column]}.")

    def is_blank(self, column: str) -> str:
        return f"(coalesce(trim({self.cells[column]}), '') = '')"

    def is_blank_row(self) -> str:
        return f"({' AND '.join(map(self.is_blank, self.cells))})"

    def stream(self, selected: str) -> Iterator[Any]:
        """Rows in file order. DuckDB cannot spill the batch that it works on, so wide rows come in smaller ones."""
        last, size = self.workspace.row(
            f"SELECT max(rowid), sum(strlen(whole_row::VARCHAR)) FROM {self.table} whole_row"
        )
        query, rows = f"SELECT {selected} FROM {self.table}", (last or 0) + 1
        step = max(_BATCH_BYTES * rows // (size or 1), 1)
        if step >= _DUCKDB_BATCH_ROWS:
            return self.workspace.stream(query)
        slices = (
            f"{query} WHERE rowid >= {start} AND rowid < {start + step}" for start in range(0, rows, step)
        )
        return chain.from_iterable(map(self.workspace.stream, slices))

    def reject(self, condition: str, reason: str, tally: Tally) -> None:
        """Count the rows that meet an SQL condition as bad, and delete them."""
        number, first = self.workspace.row(
            f"SELECT count(*), min(rowid, {SHOWN_BAD_ROWS}) FROM {self.table} WHERE {condition}"
        )
        if number:
            tally.add_bad(reason, number, self.places(first))
            self.workspace.db.execute(f"DELETE FROM {self.table} WHERE {condition}")

    def key_cell(self, column: str) -> str:
        """SQL for an id or a scope. pandas saves the id 42 as the number 42.0 if its column has blanks."""
        self.require_sure(column)
        cell = f"trim({self.cells[column]})"
        if typed := self.typed.get(column):
            return rf"if(regexp_full_match({typed}::VARCHAR, '\d+\.0'), {cell}[:-3], {cell})"
        return cell

    def id_cell(self, column: str) -> str:
        """In a text file, `42.0` is the id 42 only if all the ids are written so."""
        cell = self.key_cell(column)
        all_have_points = rf"SELECT bool_and(regexp_full_match({cell}, '(\d+\.0)?')) FROM {self.table}"
        return f"{cell}[:-3]" if self.workspace.row(all_have_points)[0] else cell

    def scopes(self, column: str | None, tally: Tally) -> tuple[str, str]:
        """SQL for a row's scope, and a join that repeats a row for each scope in a list.

        It rejects the rows with a scope that no token could name.
        """
        if not column:
            return "''", ""
        cell = self.key_cell(column)
        distinct = self.workspace.stream(f"SELECT DISTINCT {cell} FROM {self.table} WHERE {cell} <> ''")
        pairs = ((given, scope) for (given,) in distinct for scope in scopes_in(given))
        self.workspace.spool("scopes", {"scope_cell": "VARCHAR", "one_scope": "VARCHAR"}, pairs)
        self.reject(f"{cell} <> '' AND {cell} NOT IN (SELECT scope_cell FROM scopes)", BAD_SCOPE, tally)
        return "coalesce(one_scope, '')", f"LEFT JOIN scopes ON scope_cell = {cell}"

    def keep(self, column: str, condition: Condition, tally: Tally, reason: str = "") -> None:
        """Skip the rows that do not meet the condition."""
        self.require_sure(column)
        cell = f"coalesce({self.cells[column]}, '')"
        distinct = self.workspace.stream(f"SELECT DISTINCT {cell} FROM {self.table}")
        self.workspace.spool("kept", {"cell": "VARCHAR"}, (one for one in distinct if condition.holds(*one)))
        self.skip(
            f"{cell} NOT IN (SELECT cell FROM kept)", reason or f"their {column!r} fails --where", tally
        )

    def skip(self, condition: str, reason: str, tally: Tally) -> None:
        if self.title:
            titles = f"SELECT DISTINCT {self.cells[self.title]} FROM {self.table} WHERE {condition} LIMIT {MAX_RECORDS}"
            for (title,) in self.workspace.stream(titles):
                tally.record(without_markup(title or ""), reason)
        if number := self.workspace.row(f"DELETE FROM {self.table} WHERE {condition}")[0]:
            tally.skipped[reason] += number

    def __len__(self) -> int:
        return int(self.workspace.row(f"SELECT count(*) FROM {self.table}")[0])


def numbered(source: str, unit: str) -> Callable[[Sequence[int]], Iterator[str]]:
    return lambda rows: (f"{source}, {unit} {row + 1}" for row in rows)
