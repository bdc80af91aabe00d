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

import orjson

from core.folding import identity
from core.keys import entry_keys
from indexer.rows import MAX_ALIASES, Row, Tally
from indexer.synonyms import Synonyms
from indexer.workspace import Workspace

_EXACT = decimal.Context(prec=1_000)
_NEVER = -30.0  # the popularity of a count of zero


def merge(workspace: Workspace, rows: Iterable[Row], synonyms: Synonyms, tally: Tally) -> int:
    """Return the number of entries."""
    text, texts = "VARCHAR", "VARCHAR[]"
    workspace.spool(
        "given",
        {"name": text, "shelf": text, "text": text, "count": text, "data": text, "aliases": texts},
        ((identity(row.text), row.shelf, row.text, str(row.count_), row.data, row.aliases) for row in rows),
    )
    tally.refuse_if_too_bad()
    workspace.spool(
        "merged",
        {"name": text, "shelf": text, "size": text, "popularity": "DOUBLE", "fields": text}
        | {"prefix_keys": texts, "inner_keys": texts, "words": text},
        _entries(workspace.stream("FROM given ORDER BY name, shelf"), synonyms, tally),
    )
    workspace.db.execute("""
        DROP TABLE given;
        CREATE TABLE entries AS
        SELECT rank, shelf, popularity, '[' || rank || ',' || fields[2:] AS entry, prefix_keys, inner_keys, words
        FROM (SELECT *, row_number() OVER (ORDER BY size DESC, name, shelf) - 1 AS rank FROM merged);
        DROP TABLE merged;
    """)
    return int(workspace.row("SELECT count(*) FROM entries")[0])


def _entries(rows: Iterator[Any], synonyms: Synonyms, tally: Tally) -> Iterator[tuple[Any, ...]]:
    for (name, shelf), group in groupby(rows, key=itemgetter(0, 1)):
        first, second = next(group), next(group, None)  # noqa: B031
        _, _, text, given, data, aliases = first
        count = Decimal(given)
        if second:
            text, count, data, aliases, number = _combined([first, second], group)  # noqa: B031
            tally.merged += 0 if shelf else number - 1
        aliases = [*aliases, *synonyms.variants(text)][:MAX_ALIASES]
        popularity = round(max(math.log(count), _NEVER), 3) if count else _NEVER
        fields = orjson.dumps([text, popularity, orjson.Fragment(data) if data else None, aliases or None])
        yield name, shelf, sort_key(count), popularity, fields.decode(), *entry_keys(shelf, text, aliases)


def _combined(*parts: Iterable[Any]) -> tuple[str, Decimal, str, list[str], int]:
    """The most popular spelling, with the data of its heaviest row."""
    totals: dict[str, Decimal] = {}
    heaviest: dict[str, tuple[bool, Decimal, str]] = {}
    aliases: set[str] = set()
    total, number = Decimal(0), 0
    for part in parts:
        for _, _, text, given, data, more in part:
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
