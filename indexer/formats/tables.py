"""Tell what kind of table a source is, and read it into a `Sheet`."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import duckdb
import msgspec

from core.decoding import Reader
from core.errors import ForetypeError
from core.rows.columns import no_text_column, plain
from core.sources import OWN_EVENTS, Format, Source
from indexer.formats import inputs
from indexer.formats.access_logs import is_access_log, read_access_log
from indexer.formats.bundles import ZIP, tables_in
from indexer.formats.delimited import MAX_LINE_BYTES, cell_sql, read_delimited
from indexer.formats.feeds import as_json_lines, is_xml
from indexer.formats.headers import (
    HEAD_BYTES,
    HEAD_LINES,
    SEPARATORS,
    TABLE_SUFFIXES,
    Header,
    find_header,
    first_lines,
    split,
)
from indexer.formats.reports import keep_table_of_texts
from indexer.formats.requests import NESTED_PATHS, holds_requests, searches_in
from indexer.formats.sheet import Sheet, numbered
from indexer.formats.structured import read_json, read_json_lines, read_parquet
from indexer.tally import Tally
from indexer.workspace import Workspace, literal

_PARTS_OF_A_TIME = ("year", "month", "week", "day", "date", "hour", "time")


def sheets(
    workspace: Workspace, source: Source, tally: Tally, *, private_events: bool = False
) -> Iterator[Sheet]:
    """Each of the source's files in turn. A sheet is dropped when the next is asked for."""
    for name in inputs.expand(source.paths):
        (folder := workspace.folder / workspace.name("input")).mkdir()
        copy = folder / "copy"
        try:
            if inputs.is_in_engine(name):
                documents = workspace.documents(name, source, private_events=private_events)
                yield from _lent(
                    _read_documents(workspace, name, documents, copy, source, tally), source, tally
                )
            else:
                written_at = workspace.now() - inputs.age_of(name)
                for sheet in _read_file(workspace, name, copy, source, tally):
                    if sheet is not None:
                        sheet.written_at = written_at
                    yield from _lent(sheet, source, tally)
        except (duckdb.InvalidInputException, duckdb.IOException) as error:
            cause = str(error).splitlines()[0].replace(str(copy), name)
            raise ForetypeError(f"Cannot read {name}: {cause}") from None
        shutil.rmtree(folder)


def _lent(sheet: Sheet | None, source: Source, tally: Tally) -> Iterator[Sheet]:
    if sheet is None:
        return
    if source.kind == "searches" and holds_requests(sheet, source):
        sheet = searches_in(sheet, source, tally)
    if not inputs.is_in_engine(sheet.source):
        _add_partitions(sheet, source)
    if rows := len(sheet):
        tally.read += rows
        yield sheet
    sheet.workspace.db.execute(f"DROP TABLE {sheet.table}")


def _read_documents(
    workspace: Workspace, name: str, documents: Iterator[object], copy: Path, source: Source, tally: Tally
) -> Sheet | None:
    if name == OWN_EVENTS and source.kind != "searches":
        raise ForetypeError(f"{OWN_EVENTS} is a search log, so it can only be a source of `searches`.")
    with copy.open("wb") as file:
        file.writelines(msgspec.json.encode(document) + b"\n" for document in documents)
    return read_json_lines(workspace, name, copy, source.named_columns, tally)


def _add_partitions(sheet: Sheet, source: Source) -> None:
    """Hive, Spark and pandas move a column into the names of folders, as in `scope=hr/part-0.parquet`."""
    for key, value in inputs.partitions(sheet.source).items():
        name = next((name for name in sheet.cells if plain(name) == plain(key)), key)
        # A folder such as `month=05` holds only a part of a time.
        if plain(key) not in _PARTS_OF_A_TIME or key in source.named_columns:
            sheet.cells[name] = f"coalesce(nullif({sheet.cells.get(name, 'NULL')}, ''), {literal(value)})"
            sheet.typed.pop(name, None)


def _read_file(
    workspace: Workspace, name: str, copy: Path, source: Source, tally: Tally
) -> Iterator[Sheet | None]:
    """Yield its table, or each table of a zip or a workbook."""
    with inputs.opened(name, inputs.path_of(name)) as reader:
        if not reader.peek(4).startswith(ZIP):
            yield _read_part(workspace, name, reader, copy, source, tally)
            return
        _save(reader, copy)
    for part in tables_in(name, copy, source, tally):
        with inputs.opened(part.name, part.path) as reader:
            sheet = _read_part(workspace, part.name, reader, copy, part.reading(source), tally)
            if sheet is not None:
                by_sql = {cell: name for name, cell in sheet.cells.items()}
                sheet.doubts = {by_sql.get(cell_sql(column), ""): doubt for column, doubt in part.doubts}
            yield sheet


def _save(reader: Reader, path: Path) -> None:
    with path.open("wb") as file:
        shutil.copyfileobj(reader, file)


def _read_part(
    workspace: Workspace, name: str, reader: Reader, copy: Path, source: Source, tally: Tally
) -> Sheet | None:
    if source.format == "parquet" or (not source.format and reader.peek(4).startswith(b"PAR1")):
        _save(reader, copy)
        return read_parquet(workspace, name, copy)
    inputs.copy_as_text(reader, source.encoding, copy)
    if source.aggregated and (header_row := keep_table_of_texts(copy, source, tally)):
        source = source.model_copy(update={"header_row": header_row})
    with copy.open(encoding="utf-8") as file:
        lines = first_lines(file, source)
    filled = [line.strip() for line in lines if line.strip()]
    if not filled and copy.stat().st_size < HEAD_BYTES and len(lines) < HEAD_LINES:
        return None
    if filled and ("\0" in filled[0] or filled[0].startswith(("\ufffd\ufffd", "PK\x03\x04"))):
        raise ForetypeError(
            f"{name} is not {source.encoding} text. Name its encoding with --encoding, "
            "or save a workbook as .xlsx or CSV."
        )
    match source.format or _format_of(name, filled, source):
        case "access-log":
            return read_access_log(_by_line(workspace, name, copy), filled, tally)
        case "jsonl":
            nested = [path for path in NESTED_PATHS if f'"{path.partition(".")[0]}"' in "".join(filled)]
            paths = source.named_columns + nested * (source.kind == "searches")
            return read_json_lines(workspace, name, copy, paths, tally)
        case "json":
            return read_json(workspace, name, copy, source.named_columns, tally)
        case "xml":
            sheet = read_json_lines(workspace, name, as_json_lines(name, copy), source.named_columns, tally)
            return replace(sheet, places=numbered(name, "item"))
        case "lines":
            return _by_line(workspace, name, copy)
        case known:
            return _read_text(workspace, name, copy, lines, source, tally, is_table=bool(known))


def _format_of(name: str, filled: Sequence[str], source: Source) -> Format | None:
    """None for text that may be a table or a list."""
    if source.header_row:
        return "csv"
    if source.kind == "searches" and is_access_log(filled):
        return "access-log"
    suffix = inputs.suffix(name)
    if suffix == ".xml" or is_xml(filled):
        return "xml"
    is_array = "".join(filled[:2]).replace(" ", "").startswith("[{")
    if (suffix in (".jsonl", ".ndjson") and not is_array) or (
        len(filled) > 1 and any(map(_is_json_object, filled[:2])) and filled[0][0] == "{" and filled[0] != "{"
    ):
        return "jsonl"
    if suffix == ".json" or (suffix not in TABLE_SUFFIXES and _opens_json(filled)):
        return "json"
    return "csv" if suffix in TABLE_SUFFIXES or source.named_columns else None


def _read_text(
    workspace: Workspace,
    name: str,
    copy: Path,
    lines: Sequence[str],
    source: Source,
    tally: Tally,
    *,
    is_table: bool,
) -> Sheet:
    if header := find_header(name, lines, source, is_table=is_table):
        if titles := sum(bool(line.strip()) for line in lines[: header.line]):
            tally.read += titles
            tally.skipped["above the header"] += titles
        # With one column, a comma is part of the text.
        header = header._replace(separator="\t") if len(header.names) == 1 else header
        return read_delimited(workspace, name, copy, header, tally)
    filled = [line for line in lines[(source.header_row or 1) - 1 :] if line.strip()]
    if _is_numbered_list(filled):
        return read_delimited(workspace, name, copy, Header(-1, "\t", ["id", "text"]), tally)
    if is_table or sum("\t" in line.strip() for line in filled) > max(len(filled) / 2, 1):
        filled = [line for line in filled if not line.startswith("#")] or filled
        raise no_text_column(
            name, max((split(line, mark) for line in filled[:3] or [""] for mark in SEPARATORS), key=_filled)
        )
    for mark in "\t;,":
        # Lines that all end in a number after a separator are a table, and would be misread as terms.
        if len(filled) > 1 and all(
            line.rpartition(mark)[2].replace(".", "").strip().isdigit() and mark in line
            for line in filled[1:-1] or filled[1:]
        ):
            raise no_text_column(name, split(filled[0], mark))
    return _by_line(workspace, name, copy)


def _is_numbered_list(lines: Sequence[str]) -> bool:
    """Ids that rise, each with a tab and a text. Other numbers might be counts."""
    rows = [line.strip().split("\t") for line in lines]
    if len(rows) < 2 or not all(len(row) == 2 and row[0].isdecimal() and len(row[0]) < 20 for row in rows):
        return False
    return all(int(one[0]) < int(later[0]) and not later[1].isdecimal() for one, later in pairwise(rows))


def _filled(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def _by_line(workspace: Workspace, name: str, copy: Path) -> Sheet:
    table = workspace.name("sheet")
    workspace.spool(table, {"c0": "VARCHAR"}, ((line,) for line in _lines(name, copy)))
    return Sheet(workspace, name, table, {"text": "c0"}, numbered(name, "line"))


def _lines(name: str, path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), ""), 1):
            if len(line) == MAX_LINE_BYTES:
                raise ForetypeError(
                    f"{name}, line {number}: a line may hold at most {MAX_LINE_BYTES:,} characters."
                )
            yield line.rstrip("\n")


def _is_json_object(line: str) -> bool:
    try:
        return isinstance(msgspec.json.decode(line), dict)
    except (ValueError, RecursionError):
        return False


def _opens_json(lines: Sequence[str]) -> bool:
    return "".join("".join(lines[:2]).split()).startswith(("[{", '["', '{"'))
