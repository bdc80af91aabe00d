"""From a distinct row to its stored entry."""

from decimal import Decimal
from functools import lru_cache
from typing import Any

import msgspec

from core.index.entries import place_among_equals, popularity_of
from core.index.names import LANGUAGE, RUNS, SEARCH
from core.rows.cells import MAX_ELEMENTS

SEARCH_DATA = '{"kind":"search"}'
_NO_LANGUAGE = f"{LANGUAGE}:"


def merged_row(row: tuple[Any, ...]) -> tuple[Any, ...]:
    """From a row of GIVEN to one of MERGED."""
    name, variant, row_id, _, locale, origin, text, given, data, aliases, facets = row
    is_run, is_counted, (size, popularity) = locale == RUNS, origin != "listed", _measures(given)
    head = (*row[:5], is_run, is_counted, size, place_among_equals(name), popularity)
    if is_run:
        return (*head, _json([text, popularity]), len(text))

    if _NO_LANGUAGE in facets and sum(one.startswith(_NO_LANGUAGE) for one in facets) == 1:
        facets = [one for one in facets if one != _NO_LANGUAGE]  # It needs saying only beside a language.
    if is_counted and SEARCH in facets:
        data = SEARCH_DATA
    aliases = aliases[:MAX_ELEMENTS]
    fields = [text, popularity, msgspec.Raw(data) if data else None, aliases or None, variant, facets, row_id]
    return (*head, _json(fields), len(text) + sum(map(len, aliases)))


@lru_cache(maxsize=10_000)  # Most counts are small numbers.
def _measures(count: str) -> tuple[str, float]:
    return sort_key(Decimal(count)), popularity_of(Decimal(count))


def _json(values: list[Any]) -> str:
    return msgspec.json.encode(values).decode()


def sort_key(count: Decimal) -> str:
    """A string that sorts as the number does, however large or finely divided."""
    if not count:
        return ""
    digits, _, exponent = f"{count:e}".partition("e")
    return f"{int(exponent) + 5_000:04}{digits.replace('.', '').rstrip('0')}"
