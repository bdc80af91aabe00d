"""Any table source, once DuckDB has read it: cells as text, and a way back to their lines."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec

from core.index.names import is_scope
from indexer.rows import BAD_SCOPE, MAX_ROW_SCOPES, SHOWN_BAD_ROWS, Tally
from indexer.workspace import Workspace, literal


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

    def is_blank(self, column: str) -> str:
        return f"(coalesce(trim({self.cells[column]}), '') = '')"

    def reject(self, condition: str, reason: str, tally: Tally) -> None:
        """Count the rows that meet an SQL condition as bad, and delete them."""
        number, first = self.workspace.row(
            f"SELECT count(*), min(rowid, {SHOWN_BAD_ROWS}) FROM {self.table} WHERE {condition}"
        )
        if number:
            tally.add_bad(reason, number, self.places(first))
            self.workspace.db.execute(f"DELETE FROM {self.table} WHERE {condition}")

    def scope_cell(self, column: str) -> str:
        """SQL for its text. pandas saves the id 42 as the number 42.0 if its column has blanks."""
        cell = f"trim({self.cells[column]})"
        if typed := self.typed.get(column):
            return rf"if(regexp_full_match({typed}::VARCHAR, '\d+\.0'), {cell}[:-3], {cell})"
        return cell

    def reject_bad_scopes(self, cell: str, tally: Tally) -> None:
        """No token could name them."""
        scopes = self.workspace.stream(f"SELECT DISTINCT {cell} FROM {self.table}")
        if bad := [literal(scope) for (scope,) in scopes if scope and scopes_in(scope) != [scope]]:
            self.reject(f"{cell} IN ({', '.join(bad)})", BAD_SCOPE, tally)

    def skip(self, condition: str, reason: str, tally: Tally) -> None:
        if number := self.workspace.row(f"DELETE FROM {self.table} WHERE {condition}")[0]:
            tally.skipped[reason] += number

    def __len__(self) -> int:
        return int(self.workspace.row(f"SELECT count(*) FROM {self.table}")[0])


def scopes_in(cell: str) -> list[str]:
    """One scope, or a JSON list of them. Empty if a token could not name them all."""
    scopes = [cell]
    if cell.startswith("["):
        with suppress(ValueError, RecursionError):
            scopes = [
                str(one).strip() if type(one) in (str, int) else "" for one in msgspec.json.decode(cell)
            ]
    return list(dict.fromkeys(scopes)) if len(scopes) <= MAX_ROW_SCOPES and all(map(is_scope, scopes)) else []


def numbered(source: str, unit: str) -> Callable[[Sequence[int]], Iterator[str]]:
    return lambda rows: (f"{source}, {unit} {row + 1}" for row in rows)
