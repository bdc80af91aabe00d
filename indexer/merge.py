"""From rows to ranked entries, in the table `entries`. Memory does not grow with the input.

Counts are summed and compared as exact decimals. Ties go to the text that sorts first, so the same
rows give the same ranks in any order.
"""

import decimal
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec

from core.index.entries import all_words, popularity_of
from core.index.keys import COUNTED, SCOPE, facet_keys, text_key, text_keys, word_keys
from core.index.names import RUNS
from core.index.symbols import Symbol
from core.rows.synonyms import Synonyms
from core.text.folding import fold, identity
from indexer.rows import Row, Tally
from indexer.stock import drop_unstocked
from indexer.workspace import Workspace

SUM_OF_POPULARITY = "round(ln(sum(exp(popularity))), 3)"  # in SQL, for these logarithms
NO_SUCH_ENTRY = "only clicked, or searched for beside private rows, and not an entry"

MAX_LISTED_FACETS = 64  # With more, an entry would be slow to read. The table then has them only as bitmaps.

_LIFTS = ("lift", "duplicate")
_EXACT = decimal.Context(prec=1_000)


def merge(
    workspace: Workspace,
    rows: Iterable[Row],
    synonyms: Synonyms,
    tally: Tally,
    *,
    has_catalogue: bool = False,
) -> int:
    """Return the number of entries and runs."""
    text, texts = "VARCHAR", "VARCHAR[]"
    shortened = workspace.long_data.shortened
    place = {"name": text, "variant": text, "row_id": text, "scope": text, "locale": text}
    workspace.spool(
        "given",
        place
        | {"origin": text, "text": text, "count": text, "data": text, "aliases": texts, "facets": texts},
        (
            (
                *(identity(r.text), r.variant, r.row_id, r.scope, r.locale),
                *(
                    r.origin,
                    r.text,
                    str(r.count_),
                    r.data if r.variant else shortened(r.data),
                    r.aliases,
                    r.facets,
                ),
            )
            for r in rows
        ),
    )
    tally.refuse_if_too_bad()
    _drop_lone_lifts(workspace, tally)
    _credit_listed_rows(workspace)
    workspace.spool(
        "merged",
        place
        | {
            "is_run": "BOOLEAN",
            "counted": "BOOLEAN",
            "size": text,
            "popularity": "DOUBLE",
            "fields": text,
            "table_fields": text,
            "words": text,
            "text_keys": texts,
            "word_keys": texts,
            "facet_keys": texts,
        },
        _entries(
            workspace.stream("FROM given ORDER BY name, variant, row_id, scope, locale, origin DESC"),
            synonyms,
            tally,
        ),
    )
    if has_catalogue:
        drop_unstocked(workspace, tally)
    # Public entries rank first, so that their ranks do not depend on the private ones.
    # A private row that is the same in several scopes becomes one entry.
    workspace.db.execute(f"""
        DROP TABLE given;
        CREATE TABLE entries AS
        SELECT rank, locale, scopes, is_private, is_run, counted, popularity,
               '[' || rank || ',' || fields[2:] AS entry, words,
               '[' || rank || ',' || nullif(table_fields, '')[2:] AS table_entry,
               text_keys, word_keys, facet_keys || ['{SCOPE}:' || tag || chr(10) FOR tag IN scopes] AS facet_keys
        FROM (
            SELECT *, row_number() OVER (
                ORDER BY is_private, is_run, size DESC, name, variant, row_id, locale, fields, counted
            ) - 1 AS rank
            FROM (
                SELECT * EXCLUDE (scope), false AS is_private, []::VARCHAR[] AS scopes FROM merged WHERE scope = ''
                UNION ALL
                SELECT * EXCLUDE (scope), true, list(scope ORDER BY scope) FROM merged WHERE scope <> '' GROUP BY ALL
            )
        ) ORDER BY rank;
        DROP TABLE merged;
    """)
    return int(workspace.row("SELECT count(*) FROM entries WHERE locale = '' OR is_run")[0])


def _drop_lone_lifts(workspace: Workspace, tally: Tally) -> None:
    if not workspace.row(f"SELECT bool_or(origin IN {_LIFTS}) FROM given")[0]:
        return
    made = f"SELECT 1 FROM given other WHERE other.origin NOT IN {_LIFTS} AND other.locale <> '{RUNS}' AND "
    made += "other.name = given.name AND other.scope = given.scope"
    lone = f"given WHERE origin IN {_LIFTS} AND NOT EXISTS ({made})"
    if number := workspace.row(f"SELECT count(*) FROM {lone} AND locale = '' AND origin = 'lift'")[0]:
        tally.dropped[NO_SUCH_ENTRY] += number
    workspace.db.execute(f"DELETE FROM {lone}")


def _credit_listed_rows(workspace: Workspace) -> None:
    """A search lifts every listed row with its text, whatever its id. In a locale, it takes on that row's data."""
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
               list_sort(listed.aliases) AS aliases, list_sort(listed.facets) AS facets
        FROM searched JOIN listed USING (name, scope);
        DELETE FROM given WHERE rowid IN (SELECT number FROM credits);
        INSERT INTO given BY NAME SELECT * EXCLUDE (number) FROM credits;
        DROP TABLE credits;
    """)


def _entries(rows: Iterator[Any], synonyms: Synonyms, tally: Tally) -> Iterator[tuple[Any, ...]]:
    for (name, variant, row_id, scope, locale), group in groupby(rows, key=itemgetter(0, 1, 2, 3, 4)):
        first, second = next(group), next(group, None)  # noqa: B031
        origin, text, given, data, aliases, facets = first[5:]  # A listed row comes first.
        count, number = Decimal(given), 1
        if second:
            text, count, data, aliases, facets, number = _combined([first, second], group)  # noqa: B031
        if not locale:
            tally.merged += number - 1
            tally.scoped[bool(scope)] += number
        is_run, is_counted, popularity = locale == RUNS, origin != "listed", popularity_of(count)
        place = (name, variant, row_id, scope, locale, is_run, is_counted, sort_key(count), popularity)
        if is_run:  # It is found only by its start.
            fields = msgspec.json.encode([text, popularity]).decode()
            yield (*place, fields, "", "", [text_key(RUNS, f"{fold(text)} ")], (), ())
            continue
        aliases = synonyms.with_variants(text, aliases)
        raw_data = msgspec.Raw(data) if data else None
        values = [text, popularity, raw_data, aliases or None, variant, facets, row_id]
        fields, table_fields = msgspec.json.encode(values).decode(), ""
        if len(facets) > MAX_LISTED_FACETS:
            table_fields = msgspec.json.encode([*values[:-2], [], row_id]).decode()
        words, stored_words = all_words(text, aliases)
        filed_under = facet_keys(locale, [*facets, COUNTED] if is_counted else facets, row_id)
        if variant:
            filed_under += Symbol.of(text, variant, msgspec.json.decode(data)).keys()
        yield (
            *place,
            fields,
            table_fields,
            stored_words,
            text_keys(locale, text, aliases),
            word_keys(words),
            filed_under,
        )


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


def sort_key(count: Decimal) -> str:
    """A string that sorts as the number does, however large or finely divided."""
    if not count:
        return ""
    digits, _, exponent = f"{count:e}".partition("e")
    return f"{int(exponent) + 5_000:04}{digits.replace('.', '').rstrip('0')}"
