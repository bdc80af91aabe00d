"""From rows to ranked entries, in the table `entries`. Memory does not grow with the input.

Counts are summed and compared as exact decimals. Ties go to the text that sorts first, so the same
rows give the same ranks in any order.
"""

import decimal
import math
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec

from core.index.keys import entry_keys
from core.shelves import scope_tag
from core.text.folding import identity
from indexer.rows import MAX_ALIASES, Row, Tally
from indexer.synonyms import Synonyms
from indexer.workspace import Workspace

SUM_OF_POPULARITY = "round(ln(sum(exp(least(popularity, 600)))), 3)"  # in SQL, for these logarithms

NO_SUCH_ENTRY = "only clicked, or searched for beside private rows, and not an entry"

_EXACT = decimal.Context(prec=1_000)
NEVER = -700.0  # the popularity of a count of zero, below that of the smallest count


def merge(
    workspace: Workspace, rows: Iterable[Row], synonyms: Synonyms, tally: Tally, *, tagged: bool = False
) -> int:
    """Return the number of entries. With `tagged`, the rows' scopes are tags already, and not names."""
    text, texts = "VARCHAR", "VARCHAR[]"
    place = {"name": text, "variant": text, "scope": text, "shelf": text}
    tag = str if tagged else scope_tag
    workspace.spool(
        "given",
        place | {"origin": text, "text": text, "count": text, "data": text, "aliases": texts},
        (
            (
                identity(r.text),
                r.variant,
                r.scope and tag(r.scope),
                r.shelf,
                r.origin,
                r.text,
                str(r.count_),
                r.data,
                r.aliases,
            )
            for r in rows
        ),
    )
    tally.refuse_if_too_bad()
    _drop_lone_lifts(workspace, tally)
    workspace.spool(
        "merged",
        place
        | {
            "counted": "BOOLEAN",
            "size": text,
            "popularity": "DOUBLE",
            "fields": text,
            "prefix_keys": texts,
            "inner_keys": texts,
            "words": text,
        },
        _entries(
            workspace.stream("FROM given ORDER BY name, variant, scope, shelf, origin DESC"), synonyms, tally
        ),
    )
    # Public entries rank first, so that their ranks do not depend on the private ones.
    workspace.db.execute("""
        DROP TABLE given;
        CREATE TABLE entries AS
        SELECT rank, scope, shelf, popularity, '[' || rank || ',' || fields[2:] AS entry,
               prefix_keys, inner_keys, words, counted
        FROM (
            SELECT *, row_number() OVER (ORDER BY scope <> '', size DESC, name, variant, scope, shelf) - 1 AS rank
            FROM merged
        );
        DROP TABLE merged;
    """)
    return int(workspace.row("SELECT count(*) FROM entries WHERE shelf = ''")[0])


def _drop_lone_lifts(workspace: Workspace, tally: Tally) -> None:
    if not workspace.row("SELECT bool_or(origin = 'lift') FROM given")[0]:
        return
    made = "SELECT 1 FROM given other WHERE other.origin <> 'lift' AND "
    made += "other.name = given.name AND other.scope = given.scope"
    lone = f"given WHERE origin = 'lift' AND NOT EXISTS ({made})"
    if number := workspace.row(f"SELECT count(*) FROM {lone} AND shelf = ''")[0]:
        tally.dropped[NO_SUCH_ENTRY] += number
    workspace.db.execute(f"DELETE FROM {lone}")


def _entries(rows: Iterator[Any], synonyms: Synonyms, tally: Tally) -> Iterator[tuple[Any, ...]]:
    for (name, variant, scope, shelf), group in groupby(rows, key=itemgetter(0, 1, 2, 3)):
        first, second = next(group), next(group, None)  # noqa: B031
        origin, text, given, data, aliases = first[4:]  # A listed row comes first.
        count, number = Decimal(given), 1
        if second:
            text, count, data, aliases, number = _combined([first, second], group)  # noqa: B031
        if not shelf:
            tally.merged += number - 1
            tally.scoped[bool(scope)] += number
        aliases = [*aliases, *synonyms.variants(text)][:MAX_ALIASES]
        popularity = round(math.log(count), 3) if count else NEVER
        fields = [text, popularity, msgspec.Raw(data) if data else None, aliases or None]
        stored = msgspec.json.encode([*fields, variant] if variant else fields).decode()
        yield (
            name,
            variant,
            scope,
            shelf,
            origin != "listed",
            sort_key(count),
            popularity,
            stored,
            *entry_keys(shelf, text, aliases, initials=bool(variant)),
        )


def _combined(*parts: Iterable[Any]) -> tuple[str, Decimal, str, list[str], int]:
    """The most popular spelling, with the data of its heaviest row."""
    totals: dict[str, Decimal] = {}
    heaviest: dict[str, tuple[bool, Decimal, str]] = {}
    aliases: set[str] = set()
    total, number = Decimal(0), 0
    for part in parts:
        for *_, text, given, data, more in part:
            count = Decimal(given)
            total, number = _EXACT.add(total, count), number + 1
            totals[text] = _EXACT.add(totals.get(text, 0), count)
            heaviest[text] = max(heaviest.get(text, (False, count, "")), (bool(data), count, data))
            aliases.update(more)
    text = max(totals, key=lambda spelling: (totals[spelling], spelling))
    return text, total, heaviest[text][2] or max(heaviest.values())[2], sorted(aliases), number


def sort_key(count: Decimal) -> str:
    """A string that sorts as the number does, however large or finely divided."""
    if not count:
        return ""
    digits, _, exponent = f"{count:e}".partition("e")
    return f"{int(exponent) + 5_000:04}{digits.replace('.', '').rstrip('0')}"
