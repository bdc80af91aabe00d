"""Sources whose values have types: JSON, JSON Lines and Parquet."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from core.errors import ForetypeError
from core.rows.paths import ends_early, values_at
from indexer.formats.delimited import MAX_COLUMNS
from indexer.formats.sheet import Sheet, numbered
from indexer.tally import Tally
from indexer.workspace import Workspace, literal

MAX_JSON_BYTES = 64 << 20  # of one value; an array at the top of a file may be any size


def read_json_lines(
    workspace: Workspace, source: str, path: Path, paths: Iterable[str], tally: Tally
) -> Sheet:
    def places(rows: Sequence[int]) -> Iterator[str]:
        with path.open("rb") as file:
            filled = (number for number, line in enumerate(file, 1) if line.strip())
            yield from (
                f"{source}, line {n}" for row, n in enumerate(islice(filled, max(rows) + 1)) if row in rows
            )

    table = workspace.name("sheet")
    workspace.db.execute(
        f"CREATE TABLE {table} AS FROM read_ndjson_objects(?, ignore_errors = true)", [str(path)]
    )
    return _with_columns(Sheet(workspace, source, table, {}, places), paths, tally)


def read_json(workspace: Workspace, source: str, path: Path, paths: Iterable[str], tally: Tally) -> Sheet:
    """An array of rows, an object around one such array, or an object of texts and their counts."""
    table = workspace.name("sheet")
    workspace.db.execute(
        f"CREATE TABLE {table} AS FROM read_json_objects(?, format = 'auto', maximum_object_size = ?)",
        [str(path), min(max(path.stat().st_size + 16, 1 << 16), MAX_JSON_BYTES)],
    )
    if workspace.row(f"SELECT count(*) = 1 AND bool_and(json_type(json) = 'OBJECT') FROM {table}")[0]:
        members = f"(SELECT e.key, e.value, e.type FROM {table}, json_each(json) e)"
        lists = f"{members} WHERE type = 'ARRAY' AND lower(key) <> 'aliases'"
        numbers, is_row = workspace.row(
            f"SELECT bool_and(type IN ('UBIGINT', 'BIGINT', 'DOUBLE')), "
            f"bool_or(type = 'VARCHAR' AND lower(key) IN ('text', 'query')) FROM {members}"
        )
        if numbers:
            rows = f"SELECT json_object('text', key, 'count', value) AS json FROM {members}"
            workspace.db.execute(f"CREATE OR REPLACE TABLE {table} AS {rows}")
        elif not is_row and workspace.row(f"SELECT count(*) FROM {lists}")[0] == 1:
            workspace.db.execute(
                f"CREATE OR REPLACE TABLE {table} AS SELECT unnest(value::JSON[]) AS json FROM {lists}"
            )
    return _with_columns(Sheet(workspace, source, table, {}, numbered(source, "item")), paths, tally)


def _with_columns(sheet: Sheet, paths: Iterable[str], tally: Tally) -> Sheet:
    """`paths` are the names that the user gave, which may reach into objects as `a.b`."""
    db, table = sheet.workspace.db, sheet.table
    db.execute(f"UPDATE {table} SET json = json_object('text', json) WHERE starts_with(json, '\"')")
    before = len(sheet)
    sheet.reject("json IS NULL OR NOT starts_with(json, '{')", "not a valid JSON object", tally)
    tally.read += before - len(sheet)
    keys = db.execute(
        f"SELECT DISTINCT unnest(json_keys(json)) AS key FROM {table} LIMIT {MAX_COLUMNS + 1}"
    ).fetchall()
    if len(keys) > MAX_COLUMNS:
        raise ForetypeError(
            f"{sheet.source} has over {MAX_COLUMNS} different keys. Give one object for each row."
        )
    # Rows that spell a key in another case or spacing still fill the same column.
    spellings: dict[str, list[str]] = {}
    for (key,) in sorted(keys, reverse=True):
        spellings.setdefault(key.strip().casefold(), []).append(key)
    pointers = {alike[0]: [_pointer([key]) for key in alike] for alike in reversed(spellings.values())}
    for name, alike in pointers.items():
        pointer = alike[-1]
        for other in alike[:-1]:
            pointer = f"if((json->>{other}) <> '', {other}, {pointer})"
        sheet.cells[name], sheet.typed[name] = f"(json->>{pointer})", f"(json->{pointer})"
    for path in dict.fromkeys([*paths, *_nested_scopes(sheet)]):
        if path.strip().casefold() not in spellings:
            _add_path(sheet, path)
    return sheet


def _add_path(sheet: Sheet, path: str) -> None:
    """It becomes a column if any row has it. The rows where it meets a list or a text are followed in Python."""
    workspace, table, steps = sheet.workspace, sheet.table, path.split(".")
    pointer, listed, cut = _pointer(steps), workspace.name("listed"), workspace.name("cut")
    unusual = (
        f"json_type(json, {_pointer(steps[:n])}) NOT IN ('OBJECT', 'NULL')" for n in range(1, len(steps))
    )
    rows = f"SELECT rowid, json FROM {table} WHERE (json->{pointer}) IS NULL AND ({' OR '.join(['false', *unusual])})"
    followed = ((row, *_followed(text, steps)) for row, text in workspace.stream(rows))
    workspace.spool("followed", {"number": "BIGINT", "found": "VARCHAR", "is_cut": "BOOLEAN"}, followed)
    workspace.db.execute(f"""
        ALTER TABLE {table} ADD COLUMN {listed} JSON; ALTER TABLE {table} ADD COLUMN {cut} BOOLEAN;
        UPDATE {table} SET {listed} = found, {cut} = is_cut FROM followed WHERE number = {table}.rowid;
    """)
    if workspace.row(f"SELECT bool_or({listed} IS NOT NULL OR json_exists(json, {pointer})) FROM {table}")[0]:
        sheet.cells[path] = f"coalesce({listed}::VARCHAR, json->>{pointer})"
        sheet.typed[path], sheet.missing[path] = (
            f"coalesce({listed}, json->{pointer})",
            f"coalesce({cut}, false)",
        )


def _followed(row: str, steps: Sequence[str]) -> tuple[str | None, bool]:
    """The values as a JSON list, and whether the path ends early."""
    try:
        value = json.loads(row)
        return json.dumps(found) if (found := values_at(value, steps)) else None, ends_early(value, steps)
    except (ValueError, RecursionError):
        return None, True


def _nested_scopes(sheet: Sheet) -> list[str]:
    """Such a key becomes a column, so that the reader has to ask what it means."""
    rows = (
        f"SELECT json FROM {sheet.table} WHERE regexp_matches(json, '(?i)\\{{.*\\{{.*\"scopes?\"') LIMIT 100"
    )
    keys = f"SELECT DISTINCT fullkey[3:] FROM ({rows}) few, json_tree(few.json) WHERE lower(key) IN ('scope', 'scopes')"
    return sorted(path for (path,) in sheet.workspace.stream(keys) if "." in path)


def _pointer(steps: Sequence[str]) -> str:
    return literal("".join("/" + step.replace("~", "~0").replace("/", "~1") for step in steps))


def read_parquet(workspace: Workspace, source: str, path: Path) -> Sheet:
    table = workspace.name("sheet")
    columns = workspace.db.execute(
        "DESCRIBE FROM read_parquet(?, hive_partitioning = false)", [str(path)]
    ).fetchall()
    renamed = ", ".join(f"#{i + 1} AS c{i}" for i in range(len(columns)))
    workspace.db.execute(f"CREATE TABLE {table} AS SELECT {renamed} FROM read_parquet(?)", [str(path)])
    sheet = Sheet(workspace, source, table, {}, numbered(source, "row"))
    for i, (name, kind, *_) in enumerate(columns):
        # JSON has no NaN.
        finite = f"if(isfinite(c{i}), c{i}, NULL)" if kind in ("DOUBLE", "FLOAT") else f"c{i}"
        sheet.typed[name] = f"to_json({finite})"
        sheet.cells[name] = f"to_json(c{i})::VARCHAR" if kind.endswith("]") else f"{finite}::VARCHAR"
    return sheet
