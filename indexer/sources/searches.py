"""Search logs of any form become rows of the table `events`. Users are hashed as they are read."""

import secrets
from math import inf

from core.addresses import parse_address, person_at
from core.errors import ForetypeError
from core.index.names import scope_tag
from core.ledger.marks import MARK_SQL, marked_form
from core.rows.cells import BAD_COUNT, MAX_TEXT_CHARS, TOO_LONG, UNDECODABLE, scopes_in
from core.rows.columns import listed
from core.sources import OWN_EVENTS, Role, Source
from indexer.context import Reading
from indexer.formats.reports import NO_SEARCH
from indexer.formats.sheet import Sheet
from indexer.formats.tables import sheets
from indexer.sources import ubi
from indexer.sources.numbers import count_parser
from indexer.sources.roles import RoleFinder
from indexer.sources.times import BAD_TIME, seconds_sql
from indexer.tally import SHOWN_BAD_ROWS, Tally
from indexer.workspace import literal

_ROLES: tuple[Role, ...] = (
    "text",
    "user",
    "time",
    "scope",
    "language",
    "region",
    "clicked",
    "results",
    "count",  # last, since `hits` is a count only if another column has the results
)
_NOBODY = "('', '-', 'null', 'none', 'unknown', 'anonymous')"
_YES = "('true', 't', 'yes', 'y', 'x', 'wahr', 'ja', 'vrai', 'oui')"
_WORDS = "[a-z ]*"
_PICK_MILLISECONDS = 60_000
_SALT = secrets.token_hex(4)


class SearchLog:
    """The table `events`. `who` is NULL in an aggregated row, whose `n` counts people, and 0 for no id.

    `found` is NULL if the row does not say. `picked` marks a click, and the search that a click submitted.
    """

    def __init__(self, reading: Reading) -> None:
        self._reading, self._workspace, self._tally = reading, reading.workspace, reading.tally
        self._undated_at = inf  # when the oldest file with no times was written
        self._workspace.db.execute("""
            CREATE OR REPLACE TABLE events (
                fault TINYINT, sheet_row BIGINT, private BOOLEAN, spelling BIGINT, who BIGINT, n DOUBLE, locale BIGINT,
                clicks FLOAT, found BOOLEAN, picked BOOLEAN, search_id BIGINT, moment BIGINT, day INT, turn BIGINT);
            CREATE OR REPLACE TABLE queries (scope VARCHAR, query VARCHAR);
            CREATE OR REPLACE TABLE given_locales (language VARCHAR, region VARCHAR);
            CREATE OR REPLACE TABLE clicked_searches (search_id VARCHAR);
        """)

    def add(self, source: Source, *, private_events: bool = False) -> None:
        unused = "user" if source.aggregated else "count"
        finder = RoleFinder(source, [role for role in _ROLES if role != unused], self._reading)
        for sheet in sheets(self._workspace, source, self._tally, private_events=private_events):
            ubi.prepare(sheet, source, self._tally)
            if len(sheet):
                _insert(sheet, roles := finder.find(sheet), source, self._tally)
                if "time" not in roles:
                    self._undated_at = min(self._undated_at, sheet.written_at)

    def has_private_rows(self) -> bool:
        return bool(self._workspace.row("SELECT bool_or(private) FROM events")[0])

    def drop_withdrawn(self) -> None:
        """A text that was withdrawn counts only the searches since. It reads the table `spellings`."""
        workspace = self._workspace
        if not self._reading.withdrawn_texts:
            return
        marks = ((f"{mark:016x}", at) for mark, at in self._reading.withdrawn_texts.items())
        workspace.spool("withdrawn", {"mark": "VARCHAR", "until": "DOUBLE"}, marks)
        unusual = workspace.stream(
            f"SELECT DISTINCT name FROM spellings WHERE NOT regexp_full_match(name, '{_WORDS}')"
        )
        workspace.spool(
            "forms", {"name": "VARCHAR", "form": "VARCHAR"}, ((one, marked_form(one)) for (one,) in unusual)
        )
        form = "coalesce(form, replace(name, ' ', ''))"
        cells = workspace.stream("SELECT DISTINCT scope FROM spellings")
        tags = ((cell, scope and scope_tag(scope)) for (cell,) in cells for scope in scopes_in(cell) or [""])
        workspace.spool("tags", {"scope": "VARCHAR", "tag": "VARCHAR"}, tags)
        [number] = workspace.row(
            f"""DELETE FROM events USING (
                    SELECT spelling, until FROM spellings JOIN tags USING (scope) LEFT JOIN forms USING (name)
                    JOIN withdrawn ON mark = {MARK_SQL.format(scope="tag", name=form)}
                ) AS gone WHERE events.spelling = gone.spelling AND if(day IS NULL, ?, moment) <= until""",
            [self._undated_at],
        )
        if number:
            self._tally.skipped["made before their text was deleted or made private"] += number

    def finish(self) -> None:
        clicked = f"SELECT {key_sql('search_id')} FROM clicked_searches WHERE search_id IS NOT NULL"
        self._workspace.db.execute(f"UPDATE events SET clicks = 1 WHERE search_id IN ({clicked})")
        self._tally.refuse_if_too_bad()


def key_sql(columns: str) -> str:
    """A positive 63-bit hash. Events hold these and not texts, which makes every later step far quicker."""
    return f"((hash({columns}) >> 1)::BIGINT | 1)"


def text_hash_sql(scope: str, query: str) -> str:
    """Salted, since anyone who could make a text collide with a popular one would take its weight."""
    return key_sql(f"concat('{_SALT}', {scope}, chr(0), {query})")


def _insert(sheet: Sheet, roles: dict[Role, str], source: Source, tally: Tally) -> None:
    if not source.aggregated and "user" not in roles:
        raise ForetypeError(
            f"{sheet.source} has no user column, so nothing shows that several people made a search. Name one with "
            "--column user=NAME. If its counts are already anonymous, say so with --aggregated."
        )
    if source.aggregated:
        if "count" not in roles and "count" not in source.columns:
            raise ForetypeError(
                f"{sheet.source} has no count column; there are {listed(list(sheet.cells))}. Name it with "
                "--column count=NAME. If each row is another person's search, add --column count= with no name."
            )
        is_no_search = f"regexp_full_match({sheet.cells[roles['text']]}, {literal(NO_SEARCH)})"
        sheet.skip(is_no_search, 'a total, or a row such as "(not set)"', tally)
    cell = {role: sheet.cells[roles[role]] if role in roles else "NULL::VARCHAR" for role in _ROLES}
    user = "if({0} LIKE ' %' OR {0} LIKE '% ', trim({0}), {0})".format(cell["user"])  # trim() is slow
    user, networks = _by_network(sheet, user)
    who = f"if(lower(coalesce({user}, '')) IN {_NOBODY}, 0, {key_sql(user)})"
    moment = f"try_cast({seconds_sql(sheet, roles['time'], source)} AS BIGINT)" if "time" in roles else "NULL"
    counts = _counts(sheet, roles["count"], source) if "count" in roles else ""
    given, scopes = sheet.scopes(roles.get("scope"), tally)
    scope, query = f"coalesce(nullif({given}, ''), {literal(source.scope_cell)})", cell["text"]
    locale = f"coalesce({cell['language']}, ''), coalesce({cell['region']}, '')"
    faults = {
        "blank text": "query IS NULL OR (query < '!' AND trim(query) = '')",
        UNDECODABLE: "contains(query, chr(65533))",
        TOO_LONG: f"strlen(query) > {MAX_TEXT_CHARS} AND length(query) > {MAX_TEXT_CHARS}",
        BAD_TIME: f"{'time' in roles} AND seconds IS NULL",
        BAD_COUNT: "n IS NULL",
    }
    clicked = (
        f"greatest(try_cast({cell['clicked']} AS FLOAT), (lower(trim({cell['clicked']})) IN {_YES})::INT, 0)"
    )
    # `turn` packs the time, 5 bits of the first letter and 11 of the length, since one number sorts fastest.
    # Its last 10 bits break ties, so that the order of the rows does not matter.
    sheet.workspace.db.execute(f"""
        INSERT INTO events BY NAME
        SELECT CASE {" ".join(f"WHEN {test} THEN {n}" for n, test in enumerate(faults.values()))} END AS fault,
               * EXCLUDE (query, seconds), coalesce(seconds, 0) AS moment, seconds // 86400 AS day,
               (coalesce(seconds, 0) * 65536 + (unicode(query) & 31) * 2048 + least(strlen(query), 2047)) * 1024
               + (hash(query) % 1024)::BIGINT AS turn
        FROM (
            SELECT {query} AS query, {moment} AS seconds, sheet.rowid AS sheet_row, {scope} <> '' AS private,
                   {text_hash_sql(scope, query)} AS spelling, {"NULL" if source.aggregated else who} AS who,
                   {"counts.n" if counts else 1} AS n, {key_sql(locale)} AS locale, {clicked} AS clicks,
                   try_cast(replace({cell["results"]}, ',', '.') AS DOUBLE) <> 0 AS found,
                   {_picked(sheet) if sheet.source == OWN_EVENTS else "false"} AS picked,
                   {key_sql(sheet.cells[ubi.SEARCH_ID]) if ubi.SEARCH_ID in sheet.cells else "NULL"} AS search_id
            FROM {sheet.table} AS sheet {counts} {networks} {scopes}
        );
        INSERT INTO queries
        FROM (SELECT DISTINCT {scope}, {query} AS query FROM {sheet.table} {scopes}) WHERE query <> '';
        INSERT INTO given_locales SELECT DISTINCT {locale} FROM {sheet.table};
    """)
    faulty = "SELECT DISTINCT fault, sheet_row FROM events WHERE fault IS NOT NULL"
    counted = f"SELECT fault, count(*), min(sheet_row, {SHOWN_BAD_ROWS}) FROM ({faulty}) GROUP BY 1"
    for fault, number, rows in sorted(sheet.workspace.db.execute(counted).fetchall()):
        if fault:
            tally.add_bad(list(faults)[fault], number, sheet.places(rows))
        else:
            tally.skipped["blank text"] += number
    sheet.workspace.db.execute("DELETE FROM events WHERE fault IS NOT NULL")


def _by_network(sheet: Sheet, user: str) -> tuple[str, str]:
    """SQL for the user, with all of a subscriber's IPv6 addresses as one, and the join that it needs."""
    given = sheet.workspace.stream(f"SELECT DISTINCT {user} FROM {sheet.table} WHERE contains({user}, ':')")
    people = ((text, person_at(address)) for (text,) in given if (address := parse_address(text)))
    sheet.workspace.spool("networks", {"address": "VARCHAR", "person": "VARCHAR"}, people)
    if not sheet.workspace.row("SELECT count(*) FROM networks")[0]:
        return user, ""
    return f"coalesce(networks.person, {user})", f"LEFT JOIN networks ON networks.address = {user}"


def _picked(sheet: Sheet) -> str:
    """SQL that holds for a stored click, and for the search that the same user sent for it just afterwards."""
    clicked, time = (f"{sheet.cells['clicked']}::BOOLEAN", f"{sheet.cells['time']}::BIGINT")
    same = f"{sheet.cells['user']}, lower({sheet.cells['query']})"
    return f"""sheet.rowid IN (
        SELECT rowid FROM {sheet.table}
        QUALIFY {clicked} OR {time} - max({time}) FILTER ({clicked}) OVER (PARTITION BY {same} ORDER BY {time})
                <= {_PICK_MILLISECONDS})"""


def _counts(sheet: Sheet, column: str, source: Source) -> str:
    """A join that gives each row's count. Each distinct cell is parsed once."""
    parse, cell = count_parser(sheet, column, source), sheet.cells[column]
    distinct = sheet.workspace.stream(f"SELECT DISTINCT {cell} FROM {sheet.table}")
    parsed = ((given, None if (count := parse(given)) is None else float(count)) for (given,) in distinct)
    sheet.workspace.spool("counts", {"given": "VARCHAR", "n": "DOUBLE"}, parsed)
    return f"JOIN counts ON counts.given IS NOT DISTINCT FROM {cell}"
