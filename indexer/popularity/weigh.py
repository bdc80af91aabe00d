"""From the table `events` to weighted rows. Python sees each distinct query once, never an event."""

import math
from collections.abc import Iterator
from decimal import Decimal

from core.folding import clean, fold, identity
from core.safety.screen import Screen
from core.settings import CollectionSettings
from core.shelves import locale_shelves
from indexer.popularity import half_life, steps
from indexer.popularity.keystrokes import finished_shares
from indexer.popularity.period import day_name, period_of
from indexer.rows import Row, Tally
from indexer.workspace import Workspace

_MOSTLY = 0.5


def weigh(workspace: Workspace, settings: CollectionSettings, tally: Tally) -> Iterator[Row]:
    # Apart, so that nothing about private searches can move a public weight: not even the half-life.
    for part in ("scope = ''", "scope <> ''"):
        workspace.view("part", f"SELECT * FROM events WHERE {part}")
        if list(workspace.stream("SELECT 1 FROM part LIMIT 1")):
            _name_queries(workspace)
            _place_locales(workspace)
            _count_votes(workspace, settings, tally)
            days = _half_life(workspace, settings, tally)
            workspace.table("weights", steps.WEIGHTS.format(half_life=half_life.as_sql(days)))
            yield from _rows(workspace, settings, tally)


def _name_queries(workspace: Workspace) -> None:
    workspace.table("distinct_queries", "SELECT DISTINCT scope, query FROM part")
    queries = workspace.stream("SELECT DISTINCT query FROM distinct_queries")
    renamed = ((query, clean(query), name) for (query,) in queries if (name := identity(query)) != query)
    workspace.spool("renamed", dict.fromkeys(("query", "text", "name"), "VARCHAR"), renamed)
    workspace.table("spellings", steps.SPELLINGS)


def _place_locales(workspace: Workspace) -> None:
    pairs = list(enumerate(workspace.stream("SELECT DISTINCT language, region FROM part")))
    workspace.spool(
        "locale_ids",
        {"locale": "INT", "language": "VARCHAR", "region": "VARCHAR"},
        ((number, *pair) for number, pair in pairs),
    )
    workspace.spool(
        "locales",
        {"locale": "INT", "shelf": "VARCHAR"},
        ((number, shelf) for number, pair in pairs for shelf in ("", *locale_shelves(*pair))),
    )


def _count_votes(workspace: Workspace, settings: CollectionSettings, tally: Tally) -> None:
    day = f"CAST(floor(moment / {steps.DAY}) AS BIGINT)"
    by_day = dict(
        workspace.stream(f"SELECT {day}, count(*) FROM part WHERE moment IS NOT NULL GROUP BY {day}")
    )
    period = period_of(by_day, settings.window)
    if old := sum(rows for day, rows in by_day.items() if day < period.oldest):
        tally.skipped[f"older than the window, which starts on {day_name(period.oldest)}"] += old
    if period.strays:
        tally.notes.append(
            f"Rows dated far ahead of the rest count for {day_name(period.newest)}: {period.strays:,}"
        )
    times = {
        "day": steps.DAY,
        "oldest": period.oldest,
        "newest": period.newest,
        "mid_word": steps.MID_WORD_SECONDS,
    }
    workspace.view("searches", steps.SEARCHES.format(**times))
    workspace.table("votes", steps.VOTES.format(whole_word=steps.WHOLE_WORD_SECONDS))
    workspace.table("supported", steps.SUPPORTED.format(min_users=settings.min_users))
    workspace.table("daily", steps.DAILY)
    workspace.table("texts", steps.TEXTS)
    [(searched, kept)] = workspace.stream(
        "SELECT (SELECT max(id) FROM spellings), (SELECT count(*) FROM texts)"
    )
    [(rows,)] = workspace.stream("SELECT count(*) FROM part")
    tally.merged += max(rows - old - searched, 0)
    if searched > kept:
        reason = f"fewer than {settings.min_users} people, not counting half-typed or fruitless searches"
        tally.dropped[reason] += searched - kept


def _half_life(workspace: Workspace, settings: CollectionSettings, tally: Tally) -> float:
    if settings.half_life:
        return settings.half_life
    tuned = half_life.tune(workspace)
    days = tuned or half_life.DEFAULT
    how = "by back-testing" if tuned else "since the log is too short to tune it"
    tally.notes.append(f"Half-life: {'none' if math.isinf(days) else f'{days:g}d'}, {how}")
    return days


def _rows(workspace: Workspace, settings: CollectionSettings, tally: Tally) -> Iterator[Row]:
    leaders = "FROM weights JOIN texts USING (id) WHERE shelf = '' ORDER BY weight DESC, name"
    screen = Screen(settings, [text for (text,) in workspace.stream(f"SELECT text {leaders} LIMIT 500")])
    shares: dict[str, float] = {}
    if list(workspace.stream("SELECT 1 FROM part WHERE who IS NULL LIMIT 1")):
        shares = finished_shares(dict(workspace.stream(f"SELECT name, weight {leaders} LIMIT 1000000")))
    # A query's shelves come together, the global one first, so that it is judged once.
    objection = None
    for scope, shelf, name, text, weight, found, language in workspace.stream("""
        SELECT scope, shelf, name, text, weight, found,
               max_by(shelf, CASE WHEN shelf LIKE 'language=%' AND shelf NOT LIKE '%,%' THEN weight END)
                   OVER (PARTITION BY id)
        FROM weights JOIN texts USING (id) ORDER BY id, shelf
    """):
        share = shares.get(name, 1.0)
        if not shelf:
            objection = _flaw(text, found, share) or screen.objection(
                text, (language or "").partition("=")[2]
            )
            if objection:
                tally.dropped[objection] += 1
        if not objection and found >= _MOSTLY:
            # Rounded, since the last digits of a parallel sum differ from run to run.
            yield Row(text, Decimal(f"{weight * share:.9g}"), shelf=shelf, scope=scope)


def _flaw(text: str, found: float, finished: float) -> str | None:
    if not fold(text):
        return "blank"
    if found < _MOSTLY:
        return "mostly finds no results"
    return None if finished else "half-typed"
