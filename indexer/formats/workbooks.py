"""The sheets of an Excel workbook, as a person sees them."""

import csv
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import IO, NamedTuple

from indexer.formats.delimited import MAX_COLUMNS


class Written(NamedTuple):
    """A sheet, written as TSV in UTF-8."""

    title: str
    path: Path
    doubts: dict[int, str]  # for each column, from 0: why a cell that looks empty may not be


class _Merge(NamedTuple):
    """A range of merged cells. Rows and columns count from 1."""

    left: int
    top: int
    right: int
    bottom: int


def write_sheets(workbook_file: Path, folder: Path) -> Iterator[Written]:
    from openpyxl import load_workbook  # here, since it is slow to load

    with (
        warnings.catch_warnings(action="ignore"),  # about styles and other things that it does not read
        workbook_file.open("rb") as raw,
        closing(load_workbook(raw, read_only=True, data_only=True)) as workbook,
    ):
        for number, sheet in enumerate(one for one in workbook.worksheets if one.sheet_state == "visible"):
            with sheet._get_source() as xml:  # type: ignore[attr-defined]
                merges, doubts = _unseen(xml)
            sheet.reset_dimensions()  # Some programs state a wrong size, which would cut rows off.
            rows = _filled_down(sheet.iter_rows(values_only=True), merges, doubts)
            _write_table(rows, path := folder / str(number))
            yield Written(sheet.title, path, doubts)


def _unseen(xml: IO[bytes]) -> tuple[list[_Merge], dict[int, str]]:
    """What openpyxl reads as empty cells: merged ones, and formulas that no program has calculated."""
    from defusedxml.ElementTree import iterparse
    from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

    merges: list[_Merge] = []
    doubts: dict[int, str] = {}
    for _, element in iterparse(xml):
        if element.tag.endswith("}mergeCell"):
            merges.append(_Merge._make(range_boundaries(element.get("ref"))))
        elif element.tag.endswith("}row"):
            for column, cell in enumerate(element, 1):
                is_formula = len(cell) and cell[0].tag.endswith("}f")
                if is_formula and not cell.findtext("{*}v") and cell.get("t") != "str":
                    name = cell.get("r", "")
                    doubts.setdefault(
                        (coordinate_to_tuple(name)[1] if name else column) - 1,
                        f"the formula in cell {name} was never calculated. Open the workbook and save it again",
                    )
            element.clear()
    return merges, doubts


def _filled_down(
    rows: Iterable[Sequence[object]], merges: list[_Merge], doubts: dict[int, str]
) -> Iterator[Sequence[object]]:
    """A merged cell's value holds for each of its rows. Which of its columns it is meant for is in doubt."""
    coming = sorted(merges, key=lambda merge: merge.top, reverse=True)
    values: dict[_Merge, object] = {}
    for number, given in enumerate(rows, 1):
        row = dict(enumerate(given, 1))
        while coming and coming[-1].top <= number:
            merge = coming.pop()
            values[merge] = row.get(merge.left)
        values = {merge: value for merge, value in values.items() if merge.bottom >= number}
        filled = {column for column, cell in row.items() if cell is not None}
        for merge, value in values.items():
            if value is not None and filled - {merge.left}:  # A title stands alone in its row.
                row[merge.left] = value
                for column in range(merge.left, min(merge.right, MAX_COLUMNS)):
                    doubts.setdefault(
                        column, f"row {number} has a cell that is merged across columns. Split it"
                    )
        yield [row.get(column) for column in range(1, max(row, default=0) + 1)] if values else given


def _write_table(rows: Iterable[Sequence[object]], path: Path) -> None:
    """A sheet's row ends at its last filled cell. In a table, that would be a sign of damage."""
    from openpyxl.utils.escape import unescape  # Excel stores a carriage return as `_x000D_`.

    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="", dir=path.parent) as ragged:
        writer, width = csv.writer(ragged), 0
        for row in rows:
            end = min(
                max((at for at, cell in enumerate(row, 1) if cell is not None), default=0), MAX_COLUMNS + 1
            )
            writer.writerow(unescape(cell) if isinstance(cell, str) else cell for cell in row[:end])
            width = max(width, end)
        ragged.seek(0)
        with path.open("w", encoding="utf-8", newline="") as file:
            padded = (cells and cells + [""] * (width - len(cells)) for cells in csv.reader(ragged))
            csv.writer(file, "excel-tab").writerows(padded)
