"""A list of terms: a text, perhaps a count, an id and aliases, and some columns as `data` and as facets."""

import re
from collections.abc import Iterator, Mapping
from math import isclose
from typing import NamedTuple

from core.index.names import facet_name, facet_value, locales_of
from core.rows import cells
from core.rows.cells import BAD_COUNT, BAD_SCOPE, BadCellError
from core.rows.columns import TERM_ROLES, find_data, find_named, is_attribute
from core.rows.schema import KIND
from core.sources import Role, Source
from core.text.folding import clean, identity
from indexer.formats.reports import TOTALS
from indexer.formats.sheet import Sheet
from indexer.formats.tables import sheets
from indexer.rows import SHOWN_BAD_ROWS, Row, Tally
from indexer.sources.numbers import count_parser
from indexer.sources.roles import RoleFinder
from indexer.workspace import Workspace, literal

_IS_TOTAL = re.compile(f"(?:{TOTALS}):?", re.IGNORECASE).fullmatch
_OF_THE_ROWS_NAME: tuple[Role, ...] = ("id", "aliases")


class Columns(NamedTuple):
    """What each of a sheet's columns is used for."""

    roles: dict[Role, str]
    data: dict[str, str]  # by their keys in `data`
    facets: dict[str, str]  # by the facets' names


def read_terms(workspace: Workspace, source: Source, tally: Tally) -> Iterator[Row]:
    finder = RoleFinder(source, TERM_ROLES, tally)
    for sheet in sheets(workspace, source, tally):
        columns = _columns(sheet, finder, source, tally)
        if source.where and tally.unread_puts:  # A row that is now sold out ends the put of its id too.
            for row_id in _ids(sheet, columns.roles):
                tally.unread_puts.pop(tally.schema.qualified(source.entry_kind, row_id), None)
        finder.accept(sheet, columns.roles, list(columns.data.values()), list(columns.facets.values()))
        yield from _rows(sheet, columns, source, tally)


def _columns(sheet: Sheet, finder: RoleFinder, source: Source, tally: Tally) -> Columns:
    header, roles = list(sheet.cells), finder.roles(sheet)
    # A row's id, aliases, url and image are its title's. Its brand must not inherit them.
    has_other_name = tally.name_columns.get(sheet.source, roles["text"]) != roles["text"]
    is_own_name = not is_attribute(roles["text"], header, has_other_name=has_other_name)
    if is_own_name:
        tally.name_columns.setdefault(sheet.source, roles["text"])
    else:
        roles = {
            role: roles[role] for role in roles if role in source.columns or role not in _OF_THE_ROWS_NAME
        }
    facets = {facet_name(name): find_named(sheet.source, header, "--facet ", name) for name in source.facets}
    columns = Columns(roles, find_data(sheet.source, header, source.data, usual=is_own_name), facets)

    schema, kind = tally.schema, source.entry_kind
    if is_own_name and not schema.columns:
        schema.columns, schema.data, schema.where = roles, columns.data, source.where
        schema.kind = kind
    elif kind not in ("", schema.kind, *schema.other_kinds):
        schema.other_kinds.append(kind)
    schema.facets = facets | ({KIND: KIND} if kind else {}) | schema.facets
    if kind not in (kinds := schema.scoped_kinds if source.scope else schema.unscoped_kinds):
        kinds.append(kind)
    if "scope" in roles and roles["scope"] not in schema.scope_columns:
        schema.scope_columns.append(roles["scope"])
    return columns


def _rows(sheet: Sheet, columns: Columns, source: Source, tally: Tally) -> Iterator[Row]:
    roles, kind, source_scope = columns.roles, source.entry_kind, source.scope_cell
    parse = count_parser(sheet, roles["count"], source) if "count" in roles else lambda _: 1
    selected = [
        *(_cell_sql(sheet, role, roles) for role in TERM_ROLES),
        _data_sql(sheet, columns.data, kind),
        *(sheet.cells[column] for column in columns.facets.values()),
    ]
    of_kind, is_other_kind = (facet_value(KIND, kind),) if kind else (), kind in tally.schema.other_kinds
    faults: dict[str, list[int]] = {}
    rows_above, sum_above = 0, 0.0
    for row, cell, given, row_id, aliases, scope, language, region, data, *values in sheet.stream(
        ", ".join(["rowid", *selected])
    ):
        try:
            if not (texts := cells.texts_in(cell or "")):
                tally.skipped["blank text"] += 1
                continue
            if (count := parse(given)) is None:
                raise BadCellError(BAD_COUNT)
            if (scope := scope or source_scope) and not cells.scopes_in(scope):
                raise BadCellError(BAD_SCOPE)
            names = cells.aliases_in(aliases) if aliases else ()
            data, row_id = data and cells.sendable(data), cells.id_in(row_id) if row_id else ""
            facets = (
                of_kind + cells.facets_in(zip(columns.facets, values, strict=True)) if values else of_kind
            )
        except BadCellError as error:
            faults.setdefault(str(error), []).append(row)
            continue
        if rows_above > 1 and isclose(count, sum_above) and _IS_TOTAL(texts[0][0]):
            tally.skipped["a spreadsheet's total"] += 1
            continue
        rows_above, sum_above = rows_above + 1, sum_above + float(count)
        locales = ("", *locales_of(language or "", region or "")) if language or region else ("",)
        for text, weight in texts:
            own_id = tally.schema.qualified(kind, row_id or identity(text)) if is_other_kind else row_id
            own_count = count if weight is None or given else weight
            for locale in locales:
                yield Row(text, own_count, data, names, locale, scope, facets=facets, row_id=own_id)
    for reason, rows in faults.items():
        tally.add_bad(reason, len(rows), sheet.places(rows[:SHOWN_BAD_ROWS]))


def _ids(sheet: Sheet, roles: Mapping[Role, str]) -> Iterator[str]:
    sql = f"SELECT {_cell_sql(sheet, 'id', roles)}, {_cell_sql(sheet, 'text', roles)} FROM {sheet.table}"
    return (row_id or identity(clean(text or "")) for row_id, text in sheet.workspace.stream(sql))


def _cell_sql(sheet: Sheet, role: Role, roles: Mapping[Role, str]) -> str:
    if role not in roles:
        return "NULL"
    if role == "id":
        return sheet.id_cell(roles[role])
    return sheet.key_cell(roles[role]) if role == "scope" else sheet.cells[roles[role]]


def _data_sql(sheet: Sheet, columns: Mapping[str, str], kind: str) -> str:
    """SQL for a JSON object of the filled cells, or an empty string."""
    values = {
        key: sheet.typed.get(name) or f"nullif(trim({sheet.cells[name]}), '')"
        for key, name in columns.items()
    } | ({KIND: literal(kind)} if kind else {})
    if not values:
        return "''"
    pairs = ", ".join(f"{literal(key)}, {value}" for key, value in values.items())
    return f"coalesce(nullif(json_merge_patch('{{}}', json_object({pairs}))::VARCHAR, '{{}}'), '')"
