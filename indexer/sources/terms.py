"""A list of terms: a text, perhaps a count, an id and aliases, and some columns as `data` and as facets."""

import re
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from math import isclose
from pathlib import Path
from typing import NamedTuple

from core.index.names import facet_name
from core.rows.cells import BAD_COUNT, BadCellError
from core.rows.columns import TERM_ROLES, find_data, find_named, is_attribute, plain, usual_data
from core.rows.conditions import conditions_of
from core.rows.reading import RowReader
from core.rows.row import Row
from core.rows.schema import KIND
from core.rows.shops import SHOPS, shop_of
from core.sources import Role, Source
from indexer.context import Reading
from indexer.formats import inputs
from indexer.formats.reports import TOTALS
from indexer.formats.sheet import Sheet
from indexer.formats.tables import sheets
from indexer.sources.numbers import count_parser
from indexer.sources.roles import RoleFinder
from indexer.sources.shops import PARENT_ID, drop_hidden
from indexer.tally import SHOWN_BAD_ROWS, Tally
from indexer.workspace import literal

_IS_TOTAL = re.compile(f"(?:{TOTALS}):?", re.IGNORECASE).fullmatch
_OF_THE_ROWS_NAME: tuple[Role, ...] = ("id", "aliases", "group")


class Columns(NamedTuple):
    """What each of a sheet's columns is used for."""

    roles: dict[Role, str]
    data: dict[str, str]  # by their keys in `data`
    facets: dict[str, str]  # by the facets' names
    gives: list[str]  # those that other sources read as their texts
    searched: list[str]
    shop: str  # the system whose export the sheet is
    hiding: list[str]  # the conditions that leave out its drafts
    is_own_name: bool
    is_main: bool  # False if its texts only derive from the rows, as a brand does


def read_terms(reading: Reading, source: Source) -> Iterator[Row]:
    finder = RoleFinder(source, TERM_ROLES, reading)
    for sheet in sheets(reading.workspace, source, reading.tally):
        columns = _columns(sheet, finder, source, reading)
        reading.written.append(written_at := min(sheet.written_at, reading.facts.sources_read_at))
        reader = RowReader(
            reading.facts.row_schema,
            source.entry_kind,
            list(columns.facets),
            gives=columns.gives,
            given_by="" if columns.is_main else columns.roles["text"],
            is_attribute=not columns.is_own_name,
            shop=columns.shop if columns.is_own_name else "",
            written_at=written_at,
        )
        # A row that is now sold out ends a put too.
        if (source.where or columns.hiding) and reading.ledger.rows:
            yield from _excluded(sheet, columns, reader, source, reading.ledger.rows)
        sheet.title = columns.roles["text"]
        if columns.shop:
            reading.tally.note(f"It is read as an export of {columns.shop}.")
            drop_hidden(sheet, SHOPS[columns.shop], columns.hiding, reading.tally)
        finder.accept(sheet, columns.roles, list(columns.data.values()), list(columns.facets.values()))
        yield from _rows(sheet, columns, reader, source, reading.tally)


def _columns(sheet: Sheet, finder: RoleFinder, source: Source, reading: Reading) -> Columns:
    shop = SHOPS.get(shop_name := shop_of(header := list(sheet.cells)))
    roles = finder.roles(sheet, shop.usual_names) if shop else finder.roles(sheet)
    # A row's id, aliases, url and image are its title's. Its brand must not inherit them.
    has_other_name = reading.name_columns.get(sheet.source, roles["text"]) != roles["text"]
    is_own_name = not is_attribute(roles["text"], header, has_other_name=has_other_name)
    if is_own_name:
        reading.name_columns.setdefault(sheet.source, roles["text"])
    else:
        roles = {
            role: roles[role] for role in roles if role in source.columns or role not in _OF_THE_ROWS_NAME
        }
    facets = {facet_name(name): find_named(sheet.source, header, "--facet ", name) for name in source.facets}
    searched = [find_named(sheet.source, header, "--search ", name) for name in source.search]
    usual = shop.data(header) if shop else usual_data(header)
    data = find_data(sheet.source, header, source.data, usual if is_own_name else {})
    # A `--where` that names the wanted values of a column takes the place of the shop's own.
    own = {plain(column) for column, one in conditions_of(source.where).items() if one.wanted}
    hiding = [one for one in shop.where(header) if plain(one.partition("!=")[0]) not in own] if shop else []
    is_main = is_own_name and not has_other_name
    gives = _texts_of_others(header, roles["text"], source, reading.collection.sources) if is_main else []

    schema, kind = reading.facts.row_schema, source.entry_kind
    if is_own_name and not schema.columns:
        schema.columns, schema.data, schema.where = roles, data, source.where + hiding
        schema.searched, schema.shop = searched, shop_name
        schema.kind, schema.gives = kind, gives
    elif kind not in ("", schema.kind, *schema.other_kinds):
        schema.other_kinds.append(kind)
    schema.facets = facets | ({KIND: KIND} if kind else {}) | schema.facets
    if "scope" in roles and roles["scope"] not in schema.scope_columns:
        schema.scope_columns.append(roles["scope"])
    return Columns(roles, data, facets, gives, searched, shop_name, hiding, is_own_name, is_main)


def _texts_of_others(header: list[str], own: str, source: Source, sources: list[Source]) -> list[str]:
    """The columns that other sources read from the same files as their texts."""

    def files_of(one: Source) -> set[Path]:
        return {Path(name).resolve() for name in inputs.expand(one.paths)}

    others = [one for one in sources if one.kind == "terms" and one is not source and one.columns.get("text")]
    named = {one.columns["text"].strip().casefold() for one in others if files_of(one) & files_of(source)}
    return [name for name in header if name.casefold() in named and name != own]


def _rows(sheet: Sheet, columns: Columns, reader: RowReader, source: Source, tally: Tally) -> Iterator[Row]:
    roles, source_scope = columns.roles, source.scope_cell
    parse = count_parser(sheet, roles["count"], source) if "count" in roles else lambda _: 1
    data = columns.data
    if PARENT_ID in sheet.cells and data.get("url") == roles.get("id", ""):
        data = data | {"url": PARENT_ID}
    selected = [
        *(_cell_sql(sheet, role, roles) for role in TERM_ROLES),
        _data_sql(sheet, data, source.entry_kind),
        *(sheet.cells[column] for column in (*columns.facets.values(), *columns.gives, *columns.searched)),
    ]
    faults: dict[str, list[int]] = {}
    rows_above, sum_above = 0, 0.0
    for (
        number,
        text,
        given,
        row_id,
        aliases,
        scope,
        language,
        region,
        group,
        own_data,
        *values,
    ) in sheet.stream(", ".join(["rowid", *selected])):
        try:
            count = parse(given)
            own = count if given or count is None else None
            rows = reader.rows(
                text, own, row_id, aliases, scope or source_scope, language, region, group, own_data, values
            )
            if rows and count is None:
                raise BadCellError(BAD_COUNT)
        except BadCellError as error:
            faults.setdefault(str(error), []).append(number)
            continue
        if not rows or count is None:
            tally.skipped["blank text"] += 1
        elif rows_above > 1 and isclose(count, sum_above) and _IS_TOTAL(rows[0].text):
            tally.skipped["a spreadsheet's total"] += 1
        else:
            rows_above, sum_above = rows_above + 1, sum_above + float(count)
            yield from rows
    for reason, numbers in faults.items():
        tally.add_bad(reason, len(numbers), sheet.places(numbers[:SHOWN_BAD_ROWS]))


def _excluded(
    sheet: Sheet, columns: Columns, reader: RowReader, source: Source, ids: Container[str]
) -> Iterator[Row]:
    """A stand-in for each row with one of those ids, whether or not it passes `--where`."""
    roles: tuple[Role, ...] = ("text", "id", "scope", "language")
    selected = ", ".join(_cell_sql(sheet, role, columns.roles) for role in roles)
    for text, row_id, scope, language in sheet.stream(selected):
        with suppress(BadCellError):
            rows = reader.rows(text, 0, row_id, "", scope or source.scope_cell, language, "", "", "", ())
            yield from (row._replace(origin="excluded") for row in rows if row.id in ids)


def _cell_sql(sheet: Sheet, role: Role, roles: Mapping[Role, str]) -> str:
    """An empty cell is an empty text. So is one of a missing column, but for a count and a language."""
    if role not in roles:
        return "NULL" if role in ("count", "language") else "''"
    cell = {"id": sheet.id_cell, "scope": sheet.key_cell}.get(role, sheet.cells.__getitem__)(roles[role])
    return cell if role == "count" else f"coalesce({cell}, '')"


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
