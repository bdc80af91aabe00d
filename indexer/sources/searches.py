"""Search logs of any form become rows of the table `events`. Users are hashed as they are read."""

from core.errors import ForetypeError
from core.sources import Role, Source
from indexer.rows import BAD_COUNT, MAX_TEXT_CHARS, SHOWN_BAD_ROWS, TOO_LONG, UNDECODABLE, Tally
from indexer.sources import ubi
from indexer.sources.columns import find_roles
from indexer.sources.numbers import count_parser
from indexer.sources.sheet import Sheet
from indexer.sources.tables import sheets
from indexer.sources.times import BAD_TIME, seconds_sql
from indexer.workspace import Workspace, literal

_ROLES: tuple[Role, ...] = (
    "text",
    "user",
    "time",
    "count",
    "scope",
    "language",
    "region",
    "clicked",
    "results",
)
_NOBODY = "('', '-', 'null', 'none', 'unknown', 'anonymous')"
_YES = "('true', 't', 'yes', 'y', 'x', 'wahr', 'ja', 'vrai', 'oui')"
_FAULTS = ("blank text", UNDECODABLE, TOO_LONG, BAD_TIME, BAD_COUNT)


def read_searches(workspace: Workspace, sources: list[Source], tally: Tally) -> None:
    """`who` is NULL in an aggregated row, whose `n` counts people, and 0 for a user with no id."""
    workspace.db.execute("""
        CREATE OR REPLACE TABLE events (
            fault TINYINT, sheet_row BIGINT, scope VARCHAR, query VARCHAR, who BIGINT, moment BIGINT, n DOUBLE,
            language VARCHAR, region VARCHAR, clicks FLOAT, found BOOLEAN, search_id VARCHAR);
        CREATE OR REPLACE TABLE clicked_searches (search_id VARCHAR);
    """)
    for source in sources:
        for sheet in sheets(workspace, source, tally):
            if ubi.is_ubi(sheet, source):
                ubi.prepare(sheet, source, tally)
            if len(sheet):
                _insert(sheet, source, tally)
    workspace.db.execute("UPDATE events SET clicks = 1 WHERE search_id IN (FROM clicked_searches)")
    tally.refuse_if_too_bad()


def _insert(sheet: Sheet, source: Source, tally: Tally) -> None:
    unused = "user" if source.aggregated else "count"
    roles = find_roles(
        sheet.source, list(sheet.cells), [role for role in _ROLES if role != unused], source.columns
    )
    if not source.aggregated and "user" not in roles:
        raise ForetypeError(
            f"{sheet.source} has no user column, so nothing shows that several people made a search. Name one with "
            "--column user=NAME. If its counts are already anonymous, say so with --aggregated."
        )
    cell = {role: sheet.cells[roles[role]] if role in roles else "NULL::VARCHAR" for role in _ROLES}
    user = f"trim({cell['user']})"
    who = f"if({user} IS NULL OR lower({user}) IN {_NOBODY}, 0, (hash({user}) >> 1)::BIGINT | 1)"
    at = f"try_cast({seconds_sql(sheet, roles['time'], source)} AS BIGINT)" if "time" in roles else "NULL"
    counts = _counts(sheet, roles["count"], source) if "count" in roles else ""
    sheet.workspace.db.execute(f"""
        INSERT INTO events
        SELECT CASE WHEN query IS NULL OR trim(query) = '' THEN 0 WHEN contains(query, chr(65533)) THEN 1
                    WHEN strlen(query) > {MAX_TEXT_CHARS} AND length(query) > {MAX_TEXT_CHARS} THEN 2
                    WHEN {"time" in roles} AND moment IS NULL THEN 3 WHEN n IS NULL THEN 4 END, *
        FROM (
            SELECT sheet.rowid, coalesce(nullif(trim({cell["scope"]}), ''), {literal(source.scope)}),
                   {cell["text"]} AS query, {"NULL" if source.aggregated else who}, {at} AS moment,
                   {"counts.n" if counts else 1} AS n, coalesce({cell["language"]}, ''), coalesce({cell["region"]}, ''),
                   greatest(try_cast({cell["clicked"]} AS FLOAT), (lower(trim({cell["clicked"]})) IN {_YES})::INT, 0),
                   coalesce(try_cast(replace({cell["results"]}, ',', '.') AS DOUBLE) <> 0, true),
                   {sheet.cells.get(ubi.SEARCH_ID, "NULL")}
            FROM {sheet.table} AS sheet {counts}
        )
    """)
    faults = f"SELECT fault, count(*), min(sheet_row, {SHOWN_BAD_ROWS}) FROM events WHERE fault IS NOT NULL GROUP BY 1"
    for fault, number, rows in sorted(sheet.workspace.db.execute(faults).fetchall()):
        if fault:
            tally.add_bad(_FAULTS[fault], number, sheet.places(rows))
        else:
            tally.skipped[_FAULTS[fault]] += number
    sheet.workspace.db.execute("DELETE FROM events WHERE fault IS NOT NULL")


def _counts(sheet: Sheet, column: str, source: Source) -> str:
    """A join that gives each row's count. Each distinct cell is parsed once."""
    parse, cell = count_parser(sheet, column, source), sheet.cells[column]
    distinct = sheet.workspace.stream(f"SELECT DISTINCT {cell} FROM {sheet.table}")
    parsed = ((given, None if (count := parse(given)) is None else float(count)) for (given,) in distinct)
    sheet.workspace.spool("counts", {"given": "VARCHAR", "n": "DOUBLE"}, parsed)
    return f"JOIN counts ON counts.given IS NOT DISTINCT FROM {cell}"
