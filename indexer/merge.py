"""From rows to ranked entries, in the table `entries`. Memory does not grow with the input.

Counts are summed and compared as exact decimals. Ties go by the texts, so the same rows give the same ranks
in any order.
"""

import decimal
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from typing import Any

from core.index.manifest import SourceFacts
from core.index.names import RUNS, SEARCH
from core.ledger.settling import Settling
from core.rows.cells import MAX_ROW_SCOPES
from core.rows.row import Row
from core.text.folding import identity
from indexer.derived import drop_derived
from indexer.keying import merged_row
from indexer.schemas import GIVEN, MERGED
from indexer.stock import check_stock
from indexer.tally import Tally
from indexer.workspace import Workspace

NO_SUCH_ENTRY = "only clicked, or searched for beside private rows, and not an entry"

_BOOSTS = ("boost", "duplicate")
_EXACT = decimal.Context(prec=1_000)


def merge(
    workspace: Workspace, rows: Iterable[Row], facts: SourceFacts, settling: Settling, tally: Tally
) -> None:
    """`settling` is what the rows have been through."""
    workspace.spool("given", GIVEN, _given(rows, workspace, facts))
    tally.refuse_if_too_bad()
    drop_derived(workspace, settling)
    _drop_lone_boosts(workspace, tally)
    _credit_listed_rows(workspace)
    in_order = workspace.stream("FROM given ORDER BY name, variant, row_id, scope, locale, origin DESC")
    workspace.spool("merged", MERGED, map(merged_row, _distinct(in_order, tally)))
    if facts.has_catalogue:
        check_stock(workspace, facts, tally)
    # Public entries rank first, so that their ranks do not depend on the private ones.
    # A private row that is the same in several scopes becomes one entry. The engine refuses one with thousands.
    workspace.db.execute(f"""
        DROP TABLE given;
        CREATE TABLE entries AS
        SELECT rank, locale, scopes, is_private, is_run, counted, popularity,
               '[' || rank || ',' || fields[2:] AS entry, letters
        FROM (
            SELECT *, row_number() OVER (
                ORDER BY is_private, is_run, size DESC, among_equals, name, variant, row_id, locale, fields, counted,
                         scopes[1]
            ) - 1 AS rank
            FROM (
                SELECT * EXCLUDE (scope), false AS is_private, []::VARCHAR[] AS scopes FROM merged WHERE scope = ''
                UNION ALL
                SELECT * EXCLUDE (part) FROM (
                    SELECT * EXCLUDE (scope), true, list(scope ORDER BY scope) FROM (
                        SELECT *, (row_number() OVER (PARTITION BY name, fields, locale ORDER BY scope) - 1)
                                  // {MAX_ROW_SCOPES} AS part
                        FROM merged WHERE scope <> ''
                    ) GROUP BY ALL
                )
            )
        ) ORDER BY rank;
        DROP TABLE merged;
    """)
    if workspace.row("SELECT bool_or(is_private) FROM entries")[0] and not facts.options.public_searches:
        facts.private_searches = True


def _given(rows: Iterable[Row], workspace: Workspace, facts: SourceFacts) -> Iterator[tuple[Any, ...]]:
    shortened = workspace.long_data.shortened
    for text, count, data, aliases, locale, scope, variant, origin, facets, row_id, _, _ in rows:
        if origin != "listed" and facts.has_searches and locale != RUNS:
            data = "" if SEARCH in facets else data  # A search's is worked out anew.
            has_a_kind = row_id or any(one.startswith("kind:") for one in facets)
            facets = facets if has_a_kind else (*facets, SEARCH)
        data = data if variant else shortened(data)
        yield identity(text), variant, row_id, scope, locale, origin, text, str(count), data, aliases, facets


def _drop_lone_boosts(workspace: Workspace, tally: Tally) -> None:
    if not workspace.row(f"SELECT bool_or(origin IN {_BOOSTS}) FROM given")[0]:
        return
    made = f"SELECT 1 FROM given other WHERE other.origin NOT IN {_BOOSTS} AND other.locale <> '{RUNS}' AND "
    made += "other.name = given.name AND other.scope = given.scope"
    lone = f"given WHERE origin IN {_BOOSTS} AND NOT EXISTS ({made})"
    if number := workspace.row(f"SELECT count(*) FROM {lone} AND locale = '' AND origin = 'boost'")[0]:
        tally.dropped[NO_SUCH_ENTRY] += number
    workspace.db.execute(f"DELETE FROM {lone}")


def _credit_listed_rows(workspace: Workspace) -> None:
    """A search boosts every listed row with its text, whatever its id. In a locale, it takes on that row's data."""
    if not workspace.row("SELECT bool_or(origin <> 'listed') AND bool_or(origin = 'listed') FROM given")[0]:
        return
    workspace.db.execute(f"""
        CREATE TABLE credits AS
        WITH searched AS (
            SELECT rowid AS number, * FROM given WHERE origin <> 'listed' AND row_id = '' AND locale <> '{RUNS}'
        ),
        listed AS (
            SELECT name, row_id, scope, max((data <> '', count::DOUBLE, text, data)) AS heaviest,
                   list_distinct(flatten(list(aliases))) AS aliases, list_distinct(flatten(list(facets))) AS facets
            FROM given SEMI JOIN searched USING (name, scope)
            WHERE origin = 'listed' AND locale = '' AND variant = '' GROUP BY name, row_id, scope
        )
        SELECT number, name, variant, listed.row_id, scope, locale, origin,
               if(listed.row_id = '', text, heaviest[3]) AS text, count, if(locale = '', data, heaviest[4]) AS data,
               list_sort(listed.aliases) AS aliases,
               list_sort(listed.facets || [one FOR one IN searched.facets IF one <> '{SEARCH}']) AS facets
        FROM searched JOIN listed USING (name, scope);
        DELETE FROM given WHERE rowid IN (SELECT number FROM credits);
        INSERT INTO given BY NAME SELECT * EXCLUDE (number) FROM credits;
        DROP TABLE credits;
    """)


def _distinct(rows: Iterator[Any], tally: Tally) -> Iterator[tuple[Any, ...]]:
    """One row of GIVEN for all those that make the same entry."""
    for (*_, scope, locale), group in groupby(rows, key=itemgetter(0, 1, 2, 3, 4)):
        row, second, number = next(group), next(group, None), 1  # noqa: B031
        if second:  # A listed row comes first, and gives the origin.
            text, count, data, aliases, facets, number = _combined([row, second], group)  # noqa: B031
            row = (*row[:6], text, str(count), data, aliases, facets)
        if not locale:
            tally.merged += number - 1
            tally.scoped[bool(scope)] += number
        yield row


def _combined(*parts: Iterable[Any]) -> tuple[str, Decimal, str, list[str], list[str], int]:
    """The most popular spelling, with the data of its heaviest row."""
    totals: dict[str, Decimal] = {}
    heaviest: dict[str, tuple[bool, Decimal, str]] = {}
    aliases: set[str] = set()
    facets: set[str] = set()
    total, number = Decimal(0), 0
    for part in parts:
        for *_, text, given, data, more_aliases, more_facets in part:
            count = Decimal(given)
            total, number = _EXACT.add(total, count), number + 1
            totals[text] = _EXACT.add(totals.get(text, 0), count)
            heaviest[text] = max(heaviest.get(text, (False, count, "")), (bool(data), count, data))
            aliases.update(more_aliases)
            facets.update(more_facets)
    text = max(totals, key=lambda spelling: (totals[spelling], spelling))
    return (
        text,
        total,
        heaviest[text][2] or max(heaviest.values())[2],
        sorted(aliases),
        sorted(facets),
        number,
    )
