"""Counts as people write them: 1234.5, 1,234.5, 1.234,5 or 1 234,5. A column has one convention."""

import re
from collections.abc import Callable
from decimal import Decimal

from core.errors import ForetypeError
from core.rows.row import Count
from core.sources import Source
from indexer.formats.sheet import Sheet

MAX_EXPONENT = 300

_GROUPING = " \u00a0\u202f'’_"


def _pattern(point: str, group: str) -> str:
    whole = (
        rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}{_GROUPING}][0-9]{{2,3}})*[{group}{_GROUPING}][0-9]{{3}})"
    )
    return rf"\s*\+?(?:{whole}(?:[{point}][0-9]*)?|[{point}][0-9]+)(?:[eE][-+]?[0-9]{{1,3}})?\s*"


_PATTERNS = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}


def count_parser(sheet: Sheet, column: str, source: Source) -> Callable[[str | None], Count | None]:
    """A parser for the column's cells. It gives 1 for an empty cell, and None for a bad one."""
    convention = source.decimal or _convention(sheet, column)
    pattern = re.compile(_PATTERNS[convention])
    point, group = ".," if convention == "point" else ",."
    plain = str.maketrans(point, ".", group + _GROUPING)

    def parse(cell: str | None) -> Count | None:
        if not cell or cell.isspace():
            return 1
        if len(cell) > MAX_EXPONENT:
            return None
        if cell.isascii() and cell.isdigit():
            return int(cell)
        if not pattern.fullmatch(cell):
            return None
        number = Decimal(cell.strip().translate(plain))
        return number if abs(number.adjusted()) <= MAX_EXPONENT else None

    return parse


def _convention(sheet: Sheet, column: str) -> str:
    cell = sheet.cells[column]
    points, commas, unclear, row = sheet.workspace.row(
        f"""
        SELECT count(*) FILTER (point AND NOT comma), count(*) FILTER (comma AND NOT point),
               arg_min(cell, row) FILTER (point AND comma), min(row) FILTER (point AND comma)
        FROM (
            SELECT rowid AS row, {cell} AS cell,
                   regexp_full_match({cell}, ?) AS point, regexp_full_match({cell}, ?) AS comma
            FROM {sheet.table} WHERE contains({cell}, '.') OR contains({cell}, ',')
        )
        """,
        [_PATTERNS["point"], _PATTERNS["comma"]],
    )
    if points or commas or unclear is None:
        return "comma" if commas > points else "point"
    # Where commas separate the cells, or the values have types, the decimal mark is not a comma.
    if sheet.separator == "," or (not sheet.separator and "," not in unclear):
        return "point"
    raise ForetypeError(
        f"{next(sheet.places([row]))}: {unclear.strip()} could be a fraction or in the thousands. "
        "Say which mark is the decimal one with --decimal point or --decimal comma."
    )
