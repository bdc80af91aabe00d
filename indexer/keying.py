"""From a distinct row to its stored entry, and to the keys under which that is found."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import msgspec

from core.index.entries import all_words, popularity_of
from core.index.keys import COUNTED, facet_keys, text_key, text_keys, word_keys
from core.index.names import LANGUAGE, RUNS, SPELLED
from core.index.symbols import Symbol
from core.rows.synonyms import Synonyms
from core.text.folding import fold
from indexer.schemas import MERGED
from indexer.workspace import json_line

MAX_LISTED_FACETS = 64  # With more, an entry would be slow to read. The table then has them only as bitmaps.
_NO_LANGUAGE = f"{LANGUAGE}:"


def with_keys(synonyms: Synonyms, rows: Iterable[tuple[Any, ...]]) -> bytes:
    """From rows of GIVEN to lines of MERGED. It may run in another process."""
    return b"".join([json_line(MERGED, _merged(row, synonyms)) for row in rows])


def _merged(row: tuple[Any, ...], synonyms: Synonyms) -> tuple[Any, ...]:
    name, variant, row_id, scope, locale, origin, text, given, data, aliases, facets = row
    count = Decimal(given)
    is_run, is_counted, popularity = locale == RUNS, origin != "listed", popularity_of(count)
    head = (name, variant, row_id, scope, locale, is_run, is_counted, sort_key(count), popularity)
    if is_run:  # It is found only by its start.
        return (*head, _json([text, popularity]), "", "", [text_key(RUNS, f"{fold(text)} ")], (), ())

    if _NO_LANGUAGE in facets and sum(one.startswith(_NO_LANGUAGE) for one in facets) == 1:
        facets = [one for one in facets if one != _NO_LANGUAGE]  # It needs saying only beside a language.
    aliases = synonyms.with_variants(text, aliases)
    values = [text, popularity, msgspec.Raw(data) if data else None, aliases or None, variant]
    fields = _json([*values, facets, row_id])
    table_fields = _json([*values, [], row_id]) if len(facets) > MAX_LISTED_FACETS else ""
    words, stored_words = all_words(text, aliases)
    sought = [one for one in facets if not one.startswith(SPELLED)]
    restrictions = facet_keys(locale, [*sought, COUNTED] if is_counted else sought, row_id)
    if variant:
        restrictions += Symbol.of(text, variant, msgspec.json.decode(data)).keys()
    keys = text_keys(locale, text, aliases), word_keys(words), restrictions
    return (*head, fields, table_fields, stored_words, *keys)


def _json(values: list[Any]) -> str:
    return msgspec.json.encode(values).decode()


def sort_key(count: Decimal) -> str:
    """A string that sorts as the number does, however large or finely divided."""
    if not count:
        return ""
    digits, _, exponent = f"{count:e}".partition("e")
    return f"{int(exponent) + 5_000:04}{digits.replace('.', '').rstrip('0')}"
