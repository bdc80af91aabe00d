"""From the table `events` to weighted rows. Python sees each distinct query once, never an event."""

import math
from collections.abc import Iterator

from core.index.names import locales_of
from core.rows.row import Row
from core.settings import CollectionSettings
from core.text.folding import clean, identity
from indexer.context import Reading
from indexer.popularity import half_life, steps
from indexer.popularity.aggregators import Aggregator, aggregator
from indexer.popularity.period import day_name, period_of
from indexer.popularity.publishing import Publisher
from indexer.sources.searches import SearchLog, key_sql, text_hash_sql
from indexer.tally import Tally
from indexer.workspace import Workspace

_PLAIN = "[a-z0-9]+( [a-z0-9]+)*"  # such a query is its own identity


def weigh(reading: Reading, log: SearchLog) -> Iterator[Row]:
    workspace, settings, tally = reading.workspace, reading.collection, reading.tally
    # Apart, so that nothing about private searches can move a public weight: not even the half-life.
    _place_locales(workspace)
    parts = [private for (private,) in workspace.stream("SELECT DISTINCT private FROM events ORDER BY 1")]
    for private in parts:
        workspace.view("part", f"SELECT rowid AS number, * FROM events WHERE private = {private}")
        _name_queries(workspace, private)
        log.drop_withdrawn()
        with aggregator(workspace) as sql:
            for name in steps.INPUTS:
                sql.copy_in(name)
            _count_votes(sql, settings, tally)
            days = half_life.as_sql(_half_life(sql, settings, tally))
            steps.WEIGHTS.run(sql, half_life=days)
            publisher = Publisher(reading, sql)
            if private == parts[-1]:  # The runs need its memory.
                workspace.db.execute("DROP TABLE events")
            yield from publisher.rows(days)


def _name_queries(workspace: Workspace, private: bool) -> None:
    queries = f"(SELECT DISTINCT scope, query FROM queries WHERE (scope <> '') = {private})"
    unusual = workspace.stream(
        f"SELECT DISTINCT query FROM {queries} WHERE NOT regexp_full_match(query, '{_PLAIN}')"
    )
    renamed = ((query, clean(query), identity(query)) for (query,) in unusual)
    workspace.spool("renamed", dict.fromkeys(("query", "text", "name"), "VARCHAR"), renamed)
    workspace.table(
        "spellings",
        f"""SELECT {text_hash_sql("scope", "query")} AS spelling,
                   {text_hash_sql("scope", "coalesce(name, query)")} AS id, scope,
                   coalesce(text, query) AS text, coalesce(name, query) AS name
            FROM {queries} LEFT JOIN renamed USING (query)""",
    )


def _place_locales(workspace: Workspace) -> None:
    numbers = {"": 0}
    given = workspace.stream(
        f"SELECT DISTINCT {key_sql('language, region')}, language, region FROM given_locales"
    )
    workspace.spool(
        "locales",
        {"locale": "BIGINT", "ranking": "INT"},
        (
            (key, numbers.setdefault(name, len(numbers)))
            for key, *pair in given
            for name in ("", *locales_of(*pair))
        ),
    )
    workspace.spool("rankings", {"label": "VARCHAR", "ranking": "INT"}, numbers.items())


def _count_votes(sql: Aggregator, settings: CollectionSettings, tally: Tally) -> None:
    by_day = dict(sql.stream("SELECT day, count(*) FROM part WHERE day IS NOT NULL GROUP BY day"))
    period = period_of(by_day, settings.window)
    if old := sum(rows for day, rows in by_day.items() if day < period.oldest):
        tally.skipped[f"older than the window, which starts on {day_name(period.oldest)}"] += old
    if period.strays:
        tally.notes.append(
            f"Rows dated far ahead of the rest count for {day_name(period.newest)}: {period.strays:,}"
        )
    for step in steps.COUNTING:
        step.run(
            sql,
            oldest=period.oldest,
            newest=period.newest,
            min_users=settings.min_users,
            day=steps.DAY,
            mid_word=steps.MID_WORD_SECONDS,
            whole_word=steps.WHOLE_WORD_SECONDS,
        )
    [(searched, kept)] = sql.stream(
        "SELECT (SELECT count(DISTINCT id) FROM spellings), (SELECT count(*) FROM texts)"
    )
    [(rows,)] = sql.stream("SELECT count(*) FROM part")
    tally.merged += max(rows - old - searched, 0)
    if searched > kept:
        reason = f"fewer than {settings.min_users} people, not counting half-typed or fruitless searches"
        tally.dropped[reason] += searched - kept


def _half_life(sql: Aggregator, settings: CollectionSettings, tally: Tally) -> float:
    if settings.half_life:
        return settings.half_life
    tuned = half_life.tune(sql)
    days = tuned or half_life.DEFAULT
    how = "by back-testing" if tuned else "since the log is too short to tune it"
    tally.notes.append(f"Half-life: {'none' if math.isinf(days) else f'{days:g}d'}, {how}")
    return days
