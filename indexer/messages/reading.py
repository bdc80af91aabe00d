"""Messages from any source, as rows: phrases by their authors and recency, channels and people.

Each scope is counted on its own, so that private text has no part in anything public.
"""

from collections.abc import Iterator
from itertools import chain, groupby
from math import inf
from operator import itemgetter
from pathlib import Path

import msgspec

from core.errors import ForetypeError
from core.rows.cells import UNDECODABLE
from core.safety.personal import personal_data
from core.safety.screen import Screen
from core.settings import CollectionSettings
from core.sources import Role, Source
from core.text.folding import clean, identity
from indexer.formats import inputs
from indexer.formats.sheet import Sheet
from indexer.formats.tables import sheets
from indexer.messages import slack
from indexer.messages.phrases import Candidate, chosen
from indexer.messages.slack import Message
from indexer.messages.words import filler_words, phrases_in, without_addresses, without_pastes
from indexer.popularity.period import period_of
from indexer.popularity.steps import DAY
from indexer.rows import Row, Tally
from indexer.sources.roles import RoleFinder
from indexer.sources.times import BAD_TIME, seconds_sql
from indexer.workspace import Workspace

HALF_LIFE = 90.0
LASTING = 0.1  # the share of its weight that a mention keeps, however old it is
MAX_MESSAGE_CHARS = 40_000  # Slack's own limit
MAX_NAME_CHARS = 100
_OPERATOR = 1e-4  # `from:@ann` should appear once `from:` is typed, and not for every `f`
_ROLES: tuple[Role, ...] = ("text", "user", "time", "channel", "scope")


def read_messages(
    workspace: Workspace, sources: list[Source], settings: CollectionSettings, tally: Tally
) -> Iterator[Row]:
    columns = dict.fromkeys(Message._fields, "VARCHAR") | {"moment": "DOUBLE"}
    workspace.spool("messages", columns, _without_secrets(_messages(workspace, sources, tally), tally))
    tally.refuse_if_too_bad()
    for private in (False, True):
        part = f"messages WHERE (scope <> '') = {private}"
        by_day = dict(
            workspace.stream(
                f"SELECT floor(moment / {DAY})::BIGINT, count(*) FROM {part} AND moment IS NOT NULL GROUP BY 1"
            )
        )
        period, half_life = (
            period_of(by_day, settings.window or inf),
            min(settings.half_life or HALF_LIFE, 1e30),
        )
        workspace.view(
            "recent",
            f"""SELECT *, rowid AS number,
                       {LASTING} + {1 - LASTING} * power(0.5, greatest({period.newest} - day, 0) / {half_life}) AS worth
                FROM (SELECT *, rowid, coalesce(floor(moment / {DAY}), {period.newest}) AS day FROM {part})
                WHERE day >= {period.oldest}""",
        )
        sample = [
            text for (text,) in workspace.stream("SELECT text FROM recent ORDER BY hash(text) LIMIT 5000")
        ]
        if sample:
            screen = Screen(settings, sample, tally.vouched)
            for row in chain(
                _names(workspace), _phrases(workspace, sample, 1 if private else settings.min_users)
            ):
                if objection := screen.objection(row.text):
                    tally.add_objection(objection, row)
                else:
                    yield row


def _messages(workspace: Workspace, sources: list[Source], tally: Tally) -> Iterator[Message]:
    for source in sources:
        tables = []
        for given in source.paths:
            for path in [Path(given)] if inputs.is_special(given) else inputs.matches(given):
                if slack.is_export(path):
                    yield from slack.read_export(path, source.scope_cell, tally)
                else:
                    tables.append(given if inputs.is_special(given) else str(path))
        for table in inputs.expand(tables):
            slack.refuse_loose_parts(Path(table))
        finder = RoleFinder(source, _ROLES, tally)
        for sheet in sheets(workspace, source.model_copy(update={"paths": tables}), tally):
            yield from _table_messages(sheet, finder.find(sheet), source, tally)


def _table_messages(sheet: Sheet, roles: dict[Role, str], source: Source, tally: Tally) -> Iterator[Message]:
    if "user" not in roles:
        raise ForetypeError(
            f"{sheet.source} has no user column to count authors by. Name one with --column user=NAME."
        )
    text, user, channel = (
        f"coalesce(trim({sheet.cells.get(roles.get(role, ''), 'NULL')}), '')"
        for role in ("text", "user", "channel")
    )
    moment = seconds_sql(sheet, roles["time"], source) if "time" in roles else "NULL"
    sheet.skip(f"{text} = ''", "blank text", tally)
    sheet.reject(f"contains({text}, chr(65533))", UNDECODABLE, tally)
    scope, scopes = sheet.scopes(roles.get("scope"), tally)
    if "time" in roles:
        sheet.reject(f"({moment}) IS NULL", BAD_TIME, tally)
    for said, author, when, where, private in sheet.workspace.stream(
        f"SELECT {text}, {user}, {moment}, {channel}, {scope} FROM {sheet.table} {scopes} ORDER BY {sheet.table}.rowid"
    ):
        yield Message(said, author, author, "", when, where, private or source.scope_cell)


def _without_secrets(messages: Iterator[Message], tally: Tally) -> Iterator[Message]:
    """The whole text goes, since a piece of a phone number or a key would pass the filter for phrases."""
    for message in messages:
        text = without_addresses(message.text[:MAX_MESSAGE_CHARS])
        if reason := personal_data(text):
            tally.skipped[f"holds {reason}"] += 1
        yield message._replace(text="" if reason else without_pastes(text))


def _phrases(workspace: Workspace, sample: list[str], min_authors: int) -> Iterator[Row]:
    filler, language = filler_words(sample)
    texts = workspace.stream("SELECT number, text FROM recent")
    workspace.spool(
        "mentions",
        {"number": "BIGINT", "phrase": "VARCHAR", "spelling": "VARCHAR"},
        ((number, identity(phrase), phrase) for number, text in texts for phrase in phrases_in(text, filler)),
    )
    counted = workspace.stream(f"""
        WITH said AS (SELECT scope, phrase, spelling, author, worth FROM mentions JOIN recent USING (number)),
        by_author AS (SELECT scope, phrase, author, count(*) AS uses, max(worth) AS worth FROM said GROUP BY ALL),
        by_spelling AS (SELECT scope, phrase, spelling, count(DISTINCT author) AS authors FROM said GROUP BY ALL)
        SELECT scope, phrase, spelling, uses, worth FROM (
            SELECT scope, phrase, sum(least(uses, 3))::BIGINT AS uses, round(sum(worth), 6) AS worth FROM by_author
            GROUP BY ALL HAVING count(*) FILTER (author <> '' OR scope <> '') >= {min_authors}
        ) JOIN (
            SELECT scope, phrase, max((authors, spelling))[2] AS spelling FROM by_spelling GROUP BY ALL
        ) USING (scope, phrase) ORDER BY scope
    """)
    for scope, group in groupby(counted, key=itemgetter(0)):
        candidates = {phrase: Candidate(*about) for _, phrase, *about in group}
        yield from (
            Row(clean(text), round(weight, 6), scope=scope) for text, weight in chosen(candidates, language)
        )


def _names(workspace: Workspace) -> Iterator[Row]:
    for column, mark, operator, kind in (
        ("channel", "#", "in:", "channel"),
        ("name", "@", "from:", "person"),
    ):
        data, scopes = msgspec.json.encode({"kind": kind}).decode(), set()
        for scope, given, full_name, weight in workspace.stream(f"""
            SELECT scope, {column}, max(full_name), round(sqrt(sum(worth)) / 10, 6) FROM recent
            WHERE length({column}) BETWEEN 1 AND {MAX_NAME_CHARS} GROUP BY ALL
        """):
            if name := clean(given).lstrip(mark):
                scopes.add(scope)
                aliases = (
                    (clean(mark + full_name[:MAX_NAME_CHARS]),) if full_name and kind == "person" else ()
                )
                yield Row(mark + name, weight, data, aliases, scope=scope)
                yield Row(operator + mark + name, weight * _OPERATOR, data, (operator + name,), scope=scope)
        yield from (Row(operator, 1, '{"kind":"operator"}', scope=scope) for scope in scopes)
