"""CSV and TSV as people save them: any usual separator, and perhaps titles above the header."""

import csv
import mmap
import re
import uuid
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from core.errors import ForetypeError
from indexer.formats.headers import Header
from indexer.formats.sheet import Sheet
from indexer.tally import SHOWN_BAD_ROWS, Tally
from indexer.workspace import Workspace, literal

MAX_COLUMNS = 500
MAX_LINE_BYTES = 2 << 20

# A field that opens with a quote but is not a quoted field: the mark of a TSV that uses no quoting.
_BARE_QUOTE = re.compile(rb'"(?<![^\t\n]")(?!(?:[^"\t]++|"")*+"(?:[\t\n]|\Z))')

csv.field_size_limit(MAX_LINE_BYTES)


def read_delimited(workspace: Workspace, source: str, path: Path, header: Header, tally: Tally) -> Sheet:
    if len(header.names) > MAX_COLUMNS:
        raise ForetypeError(f"{source} has {len(header.names):,} columns. The limit is {MAX_COLUMNS}.")
    with path.open("rb") as raw, mmap.mmap(raw.fileno(), 0, access=mmap.ACCESS_READ) as content:
        _refuse_long_lines(source, content)
        quote = '"' if _uses_quoting(content, header.separator) else ""
    # DuckDB drops everything after a quote that never closes. A last row of ours shows whether it did.
    last_row = uuid.uuid4().hex
    with path.open("a", encoding="utf-8") as file:
        file.write(f"\n{last_row}\n")
    table = workspace.name("sheet")
    workspace.db.execute(
        f"""
        CREATE TABLE {table} AS FROM read_csv(
            ?, auto_detect = false, header = false, new_line = '\\n', skip = ?, columns = ?,
            delim = ?, quote = ?, escape = ?, nullstr = '{last_row}-', null_padding = true,
            parallel = {not quote},
            max_line_size = {MAX_LINE_BYTES}, store_rejects = true,
            rejects_table = '{table}_rejects', rejects_scan = '{table}_scan')
        """,
        [
            str(path),
            header.line + 1,
            {f"c{i}": "VARCHAR" for i in range(len(header.names))},
            header.separator,
            quote,
            quote,
        ],
    )
    # Google Analytics labels its total in a cell beyond the header.
    is_total = "regexp_matches(csv_line, '(?i)^\\W*[\\d.,;\\s]+grand total\\W*$')"
    totals = {
        line
        for (line,) in workspace.db.execute(f"SELECT line FROM {table}_rejects WHERE {is_total}").fetchall()
    }
    rejects = workspace.db.execute(
        f"SELECT line, bool_or(contains(trim(csv_line, chr(10)), chr(10))), any_value(error_type) "
        f"FROM {table}_rejects GROUP BY line ORDER BY line"
    ).fetchall()
    lines = _Lines(source, path, header, quote, {record for record, _, _ in rejects})
    whole = workspace.row(f"DELETE FROM {table} WHERE c0 = ?", [last_row])[0]
    if not whole or any(spans_lines and kind != "TOO MANY COLUMNS" for _, spans_lines, kind in rejects):
        raise ForetypeError(
            f'{lines.of_open_quote()}: a quote opens and never closes. Close it, or double it ("") inside quotes.'
        )
    tally.read += len(rejects)
    if totals:
        tally.skipped["a spreadsheet's total"] += len(totals)
    if bad := lines.rejected - totals:
        tally.add_bad("more cells than the header, or a stray quote", len(bad), lines.of_records(bad))

    # An empty cell was read as '', and one that the row lacks as NULL.
    columns = _columns(source, header)
    cells = {name: cell_sql(column) for name, column in columns.items()}
    missing = {name: f"c{column} IS NULL" for name, column in columns.items()}
    sheet = Sheet(workspace, source, table, cells, lines.of_rows, missing=missing, separator=header.separator)
    repeated = " AND ".join(
        f"if(contains({cell}, {literal(name)}), trim({cell}) = {literal(name)}, false)"
        for name, cell in sheet.cells.items()
    )
    if len(sheet.cells) > 1:  # as when exports are joined with `cat`
        before = len(sheet)
        sheet.skip(repeated, "the header again", tally)
        tally.read += before - len(sheet)
    return sheet


def cell_sql(column: int) -> str:
    return f"nullif(c{column}, '')"


def _columns(source: str, header: Header) -> dict[str, int]:
    cells: dict[str, int] = {}
    for i, name in enumerate(header.names):
        if name in cells:
            raise ForetypeError(
                f"{source}, line {header.line + 1}: two columns are named {name!r}. Rename one."
            )
        if name:
            cells[name] = i
    return cells


def _refuse_long_lines(source: str, content: mmap.mmap) -> None:
    """DuckDB would drop a line that is longer than its buffer, and say nothing."""
    start = 0
    while len(content) - start > MAX_LINE_BYTES:
        if (end := content.rfind(b"\n", start, start + MAX_LINE_BYTES)) < 0:
            pieces = (content[at : min(at + MAX_LINE_BYTES, start)] for at in range(0, start, MAX_LINE_BYTES))
            line = 1 + sum(piece.count(b"\n") for piece in pieces)
            raise ForetypeError(f"{source}, line {line}: a line may hold at most {MAX_LINE_BYTES:,} bytes.")
        start = end + 1


def _uses_quoting(content: mmap.mmap, separator: str) -> bool:
    return content.find(b'"') >= 0 and not (separator == "\t" and _BARE_QUOTE.search(content))


class _Lines(NamedTuple):
    """DuckDB counts records, which may span lines. To name a bad row's line, the file is read again."""

    source: str
    path: Path
    header: Header
    quote: str
    rejected: set[int]

    def of_rows(self, rows: Sequence[int]) -> Iterator[str]:
        kept = (place for record, place, cells in self._records() if cells and record not in self.rejected)
        return (place for row, place in enumerate(islice(kept, max(rows) + 1)) if row in rows)

    def of_records(self, records: set[int]) -> Iterator[str]:
        places = (place for record, place, _ in self._records() if record in records)
        return islice(places, min(len(records), SHOWN_BAD_ROWS))

    def of_open_quote(self) -> str:
        place = self.source
        for record, place, cells in self._records():  # noqa: B007
            if record in self.rejected and any("\n" in cell for cell in cells):
                break
        return place

    def _records(self) -> Iterator[tuple[int, str, list[str]]]:
        above = self.header.line + 1
        with self.path.open(encoding="utf-8", newline="\n") as file:
            lines = islice(file, above, None)
            reader = csv.reader(lines, delimiter=self.header.separator, quotechar=self.quote or None)
            line = above + 1
            try:
                for record, cells in enumerate(reader, above + 1):
                    yield record, f"{self.source}, line {line}", cells
                    line = above + reader.line_num + 1
            except csv.Error:  # a record over the size limit
                yield 0, f"{self.source}, line {line}", []
