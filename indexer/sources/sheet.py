"""Any table source, once DuckDB has read it: cells as text, and a way back to their lines."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from core.shelves import is_scope
from indexer.rows import BAD_SCOPE, SHOWN_BAD_ROWS, Tally
from indexer.workspace import Workspace, literal


@dataclass
class Sheet:
    workspace: Workspace
    source: str
    table: str  # its `rowid` numbers the rows in file order
    cells: dict[str, str]  # column name -> SQL for its text
    places: Callable[[Sequence[int]], Iterator[str]]  # row ids -> "file, line N"
    typed: dict[str, str] = field(default_factory=dict)  # column name -> SQL for its JSON, if it has types
    separator: str = ""

    def reject(self, condition: str, reason: str, tally: Tally) -> None:
        """Count the rows that meet an SQL condition as bad, and delete them."""
        number, first = self.workspace.row(
            f"SELECT count(*), min(rowid, {SHOWN_BAD_ROWS}) FROM {self.table} WHERE {condition}"
        )
        if number:
            tally.add_bad(reason, number, self.places(first))
            self.workspace.db.execute(f"DELETE FROM {self.table} WHERE {condition}")

    def reject_bad_scopes(self, cell: str, tally: Tally) -> None:
        """No token could name them."""
        scopes = self.workspace.stream(f"SELECT DISTINCT trim({cell}) FROM {self.table}")
        if bad := [literal(scope) for (scope,) in scopes if scope and not is_scope(scope)]:
            self.reject(f"trim({cell}) IN ({', '.join(bad)})", BAD_SCOPE, tally)

    def skip(self, condition: str, reason: str, tally: Tally) -> None:
        if number := self.workspace.row(f"DELETE FROM {self.table} WHERE {condition}")[0]:
            tally.skipped[reason] += number

    def __len__(self) -> int:
        return int(self.workspace.row(f"SELECT count(*) FROM {self.table}")[0])


def numbered(source: str, unit: str) -> Callable[[Sequence[int]], Iterator[str]]:
    return lambda rows: (f"{source}, {unit} {row + 1}" for row in rows)
