"""A version's documents as rows again. This is the only code that knows an old format."""

import math
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

import msgspec

from core.errors import ForetypeError
from core.index.manifest import Manifest
from core.index.names import facet_value
from engine.stores.version import stored_entry
from indexer.code.rows import CODE_FACETS
from indexer.rows import Row

_RANK_STEP = Decimal("1e-18")  # too small to change a popularity, yet it keeps equal ones in their order


def stored_rows(old: Manifest, documents: Iterable[dict[str, Any]]) -> Iterator[Row]:
    """A document is an entry in one locale, or else a chunk of a file. `old` gains the facets that it implied."""
    expected, found = old.public.entries + old.private.entries, 0
    for entry, locale, scopes, is_counted in (stored_entry(one) for one in documents if "entry" in one):
        found += 1
        count = Decimal(math.exp(entry.popularity))
        row = Row(
            entry.text,
            count * (1 - entry.rank * _RANK_STEP),
            msgspec.json.encode(entry.data).decode() if entry.data else "",
            tuple(entry.aliases or ()),
            locale,
            variant=entry.variant,
            origin="counted" if is_counted else "listed",
            facets=tuple(entry.facets),
            row_id=entry.row_id,
        )
        if old.format == 1 and entry.variant and entry.data:
            # Format 1 had a copy of a symbol for each filter. Those for both filters are the distinct ones.
            if not (locale.startswith("kind=") and ",repo=" in locale):
                continue
            facets = facet_value("kind", entry.data["kind"]), facet_value("repo", entry.data["repository"])
            row = row._replace(locale="", variant=f"{entry.variant}/{entry.data['kind']}", facets=facets)
            old.row_schema.facets, old.has_code = CODE_FACETS, True
        if old.format == 1 and entry.data == {"kind": "operator"}:
            old.has_messages = True
        if (
            old.format == 1
            and entry.text[0] in "#@"
            and entry.data in ({"kind": "channel"}, {"kind": "person"})
        ):
            row = row._replace(facets=(facet_value("kind", entry.data["kind"]),))
        yield from (row._replace(scope=scope) for scope in scopes or [""])
    if found != expected:
        raise ForetypeError(f"The old version holds {found:,} entries of {expected:,}. Build it again.")
