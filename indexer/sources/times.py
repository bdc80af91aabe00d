"""SQL that reads a column of times, in any usual spelling, as seconds since 1970. No zone means UTC."""

from core.errors import ForetypeError
from core.sources import Source
from indexer.formats.sheet import Sheet
from indexer.workspace import literal

BAD_TIME = "the time is missing, or in no known form"

_CLOCKS = (
    "",
    " %H:%M",
    " %H:%M:%S",
    " %H:%M:%S.%f",
    " %H:%M:%S %z",
    " %H:%M:%S%z",
    " %I:%M %p",
    " %I:%M:%S %p",
)
_PLAIN_DATES = (
    "%Y %m %d",
    "%d %b %y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d %Y",
    "%B %d %Y",
    "%a %d %b %Y",
    "%A %B %d %Y",
)
_MONTHS = ("%Y %m", "%m %Y", "%b %Y", "%B %Y")
_ORDERED_DATES = {"dmy": ("%d %m %y", "%d %m %Y"), "mdy": ("%m %d %y", "%m %d %Y")}
_ORDERED = r"^\s*\d\d?[-/.]\d\d?[-/.]\d\d"


def seconds_sql(sheet: Sheet, column: str, source: Source) -> str:
    """The expression is NULL for a cell that is not a time. Slower forms are tried only when quicker ones fail."""
    cell = sheet.cells[column]
    number = f"try_cast({cell} AS DOUBLE)"
    order = source.date_order or _order(sheet, cell)
    dates = (*_ORDERED_DATES[order], *_PLAIN_DATES)
    return f"""CASE
        WHEN {cell} GLOB '[12][0-9][0-9][0-9]-*'
            THEN coalesce(epoch(try_cast({cell} AS TIMESTAMPTZ)), {_parsed(cell, dates)})
        WHEN {number} IS NULL THEN coalesce({_parsed(cell, dates)}, epoch(try_cast(nullif(regexp_extract(
            {cell}, '^\\s*\\d{{4}}\\D.*'), '') AS TIMESTAMPTZ)))
        WHEN NOT isfinite({number}) THEN NULL
        WHEN {number} BETWEEN 20000 AND 80000 THEN ({number} - 25569) * 86400 -- a spreadsheet's day number
        WHEN {number} BETWEEN 190001 AND 209912 THEN epoch(try_strptime({cell}, '%Y%m'))
        WHEN {number} BETWEEN 19000101 AND 20991231 THEN epoch(try_strptime({cell}, '%Y%m%d'))
        WHEN {number} BETWEEN 1.9e13 AND 2.1e13 THEN epoch(try_strptime({cell}, '%Y%m%d%H%M%S'))
        WHEN abs({number}) < 1e11 THEN {number}
        WHEN abs({number}) < 1e14 THEN {number} / 1e3
        WHEN abs({number}) < 1e17 THEN {number} / 1e6
        WHEN abs({number}) < 1e20 THEN {number} / 1e9
    END"""


def _parsed(cell: str, dates: tuple[str, ...]) -> str:
    formats = ", ".join(map(literal, [date + clock for date in dates for clock in _CLOCKS] + list(_MONTHS)))
    # The date's own punctuation becomes spaces, so that one format serves 1/2/2024, 1.2.2024 and 1-2-2024.
    bare = f"regexp_replace(replace(trim({cell}), ',', ' '), ' (UTC|GMT)$', '')"
    spaced = f"regexp_replace({bare}, '^(\\w+)[-/.](\\w+)(?:[-/.](\\d+)[T:]?)?', '\\1 \\2 \\3 ')"
    return f"epoch(try_strptime(trim(regexp_replace({spaced}, '\\s+', ' ', 'g')), [{formats}]))"


def _order(sheet: Sheet, cell: str) -> str:
    """Whether dates like 01/02/2024 have the day or the month first, judged by the whole column."""
    day_first, month_first, dotted, unclear, row = sheet.workspace.row(f"""
        SELECT count(*) FILTER (a > 12 AND b <= 12), count(*) FILTER (b > 12 AND a <= 12), bool_and(cell LIKE '%.%.%'),
               arg_min(cell, row) FILTER (a <> b), min(row) FILTER (a <> b)
        FROM (
            SELECT rowid AS row, {cell} AS cell, regexp_extract({cell}, '\\d+')::INT AS a,
                   regexp_extract({cell}, '\\d+\\D(\\d+)', 1)::INT AS b
            FROM {sheet.table} WHERE if({cell} LIKE '20__-__-%', false, regexp_matches({cell}, {literal(_ORDERED)}))
        )
    """)
    if bool(day_first) != bool(month_first):
        return "dmy" if day_first else "mdy"
    if unclear is None or (dotted and not month_first):  # No one writes the month first with dots.
        return "dmy"
    raise ForetypeError(
        f"{next(sheet.places([row]))}: {unclear.strip()[:10]} could have the day or the month first. "
        "Say which with --date-order dmy or --date-order mdy."
    )
