"""A file of rows to put. One bad row stops them all, since a put has no gate."""

import json
from collections.abc import Iterator
from typing import Any

from core.changes import Change
from core.errors import ForetypeError
from core.rows.cells import BAD_COUNT, BadCellError
from core.rows.columns import could_hold_text
from core.rows.puts import PutReader
from core.settings import Settings
from core.sources import Role, Source
from indexer.formats.sheet import Sheet
from indexer.formats.tables import sheets
from indexer.sources.numbers import count_parser
from indexer.tally import SHOWN_BAD_ROWS, Tally
from indexer.workspace import open_workspace


def read_puts(settings: Settings, source: Source, reader: PutReader) -> list[Change]:
    tally = Tally()
    changes: list[Change] = []
    reader.rename(source.columns)
    # Its name is needed to find the header.
    if not could_hold_text(text := reader.columns_of("text")[0], {}):
        source = source.model_copy(update={"columns": source.columns | {"text": text}})
    with open_workspace(settings) as workspace:
        for sheet in sheets(workspace, source, tally):
            changes += _changes(sheet, source, reader, tally)
    if tally.bad:
        examples = "\n  ".join(tally.examples)
        raise ForetypeError(
            f"{tally.bad.total():,} of {tally.read:,} rows are bad. Nothing was put.\n  {examples}"
        )
    return changes


def _changes(sheet: Sheet, source: Source, reader: PutReader, tally: Tally) -> Iterator[Change]:
    sheet.skip(sheet.is_blank_row(), "blank", tally)
    sheet.require_sure(scope := _column(sheet, reader, "scope"))
    if scope in sheet.missing:
        sheet.reject(sheet.missing[scope], "the row ends before its scope cell", tally)
    if row_id := _column(sheet, reader, "id"):
        sheet.cells[row_id] = sheet.id_cell(row_id)
    count = _column(sheet, reader, "count")
    parse = count_parser(sheet, count, source) if count else None
    faults: dict[str, list[int]] = {}
    for number, row in _rows(sheet):
        try:
            if parse and isinstance(row.get(count), str) and row[count].strip():
                if (parsed := parse(row[count])) is None:
                    raise BadCellError(BAD_COUNT)
                row[count] = float(parsed)
            yield reader.change_of(row)
        except BadCellError as error:
            faults.setdefault(str(error), []).append(number)
    for reason, numbers in faults.items():
        tally.add_bad(reason, len(numbers), sheet.places(numbers[:SHOWN_BAD_ROWS]))


def _column(sheet: Sheet, reader: PutReader, role: Role) -> str:
    by_key = {name.strip().casefold(): name for name in sheet.cells}
    return next((by_key[key] for key in map(str.casefold, reader.columns_of(role)) if key in by_key), "")


def _rows(sheet: Sheet) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each with its number. A JSON row has only its own keys."""
    names = [name for name in sheet.cells if not name.startswith(" ")]
    cells = (sheet.typed.get(name) or f"to_json(coalesce(trim({sheet.cells[name]}), ''))" for name in names)
    for number, *values in sheet.workspace.stream(f"SELECT rowid, {', '.join(cells)} FROM {sheet.table}"):
        filled = ((name, value) for name, value in zip(names, values, strict=True) if value is not None)
        yield number, {name: json.loads(value) for name, value in filled}
