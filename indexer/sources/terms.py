"""A list of terms: a text, perhaps a count and aliases, and some columns as `data`."""

from collections.abc import Iterator
from math import isclose

import msgspec

from core.index.names import locales_of
from core.sources import Role, Source
from core.text.folding import clean, fold
from indexer.formats.columns import find_data
from indexer.formats.sheet import Sheet, scopes_in
from indexer.formats.tables import sheets
from indexer.rows import (
    BAD_COUNT,
    BAD_SCOPE,
    MAX_ALIASES,
    MAX_TEXT_CHARS,
    SHOWN_BAD_ROWS,
    TOO_LONG,
    UNDECODABLE,
    Row,
    Tally,
)
from indexer.sources.data import data_sql, sendable
from indexer.sources.numbers import count_parser
from indexer.sources.roles import RoleFinder
from indexer.workspace import Workspace

_TOTALS = ("total", "totals", "grand total", "sum", "summe", "gesamt")
_ROLES: tuple[Role, ...] = ("text", "count", "aliases", "scope", "language", "region")


def read_terms(workspace: Workspace, source: Source, tally: Tally) -> Iterator[Row]:
    finder = RoleFinder(source, _ROLES, tally)
    for sheet in sheets(workspace, source, tally):
        published = find_data(sheet.source, list(sheet.cells), source.data)
        roles = finder.find(sheet, list(published.values()))
        yield from _rows(sheet, roles, data_sql(sheet, published), source, tally)


def _rows(sheet: Sheet, roles: dict[Role, str], data: str, source: Source, tally: Tally) -> Iterator[Row]:
    parse = count_parser(sheet, roles["count"], source) if "count" in roles else lambda _: 1
    cells = [sheet.cells[roles[role]] if role in roles else "NULL" for role in _ROLES]
    if "scope" in roles:
        cells[_ROLES.index("scope")] = sheet.scope_cell(roles["scope"])
    source_scope = source.scope_cell
    faults: dict[str, list[int]] = {}
    rows_above, sum_above = 0, 0.0
    for row, text, given, aliases, scope, language, region, extra in sheet.workspace.stream(
        f"SELECT rowid, {', '.join(cells)}, {data} FROM {sheet.table}"
    ):
        text = clean(text or "")
        if not (text if text.isascii() else fold(text)):
            tally.skipped["blank text"] += 1
            continue
        scope = (scope or "").strip() or source_scope
        count, names = parse(given), _aliases(aliases) if aliases else ()
        try:
            extra = extra and sendable(extra)
        except ValueError as error:
            faults.setdefault(str(error), []).append(row)
            continue
        if count is None:
            faults.setdefault(BAD_COUNT, []).append(row)
        elif fault := _fault(text, extra, names, scope):
            faults.setdefault(fault, []).append(row)
        elif rows_above > 1 and isclose(count, sum_above) and text.lower().rstrip(":") in _TOTALS:
            tally.skipped["a spreadsheet's total"] += 1
        else:
            rows_above, sum_above = rows_above + 1, sum_above + float(count)
            locales = ("", *locales_of(language or "", region or "")) if language or region else ("",)
            for locale in locales:
                yield Row(text, count, extra, names, locale, scope)
    for reason, rows in faults.items():
        tally.add_bad(reason, len(rows), sheet.places(rows[:SHOWN_BAD_ROWS]))


def _fault(text: str, data: str, aliases: tuple[str, ...], scope: str) -> str | None:
    if scope and not scopes_in(scope):
        return BAD_SCOPE
    if "\ufffd" in text or "\ufffd" in data or any("\ufffd" in alias for alias in aliases):
        return UNDECODABLE
    if len(text) > MAX_TEXT_CHARS or any(len(alias) > MAX_TEXT_CHARS for alias in aliases):
        return TOO_LONG
    return f"over {MAX_ALIASES} aliases" if len(aliases) > MAX_ALIASES else None


def _aliases(cell: str) -> tuple[str, ...]:
    """A JSON list, or names between `|`, `;` or commas: the first of these that the cell holds."""
    try:
        names = [str(name) for name in msgspec.json.decode(cell) if name] if cell.startswith("[") else None
    except (ValueError, RecursionError):
        names = None
    if names is None:
        names = cell.split(next((mark for mark in "|;\n" if mark in cell), ","))
    return tuple(clean(name) for name in names if fold(name))
