"""The rows of an earlier format, as the present one has them."""

from collections.abc import Iterable, Iterator

import msgspec

from core.index.manifest import SourceFacts
from core.index.names import facet_value
from core.rows.row import Row
from indexer.code.rows import CODE_FACETS


def in_present_format(rows: Iterable[Row], old_format: int, facts: SourceFacts) -> Iterator[Row]:
    """`facts` gains what the old format only implied."""
    if old_format > 1:
        yield from rows
        return
    for row in rows:
        data = msgspec.json.decode(row.data or "{}")
        if row.variant and data:
            # Format 1 had a copy of a symbol for each filter. Those for both filters are the distinct ones.
            if not (row.locale.startswith("kind=") and ",repo=" in row.locale):
                continue
            facets = facet_value("kind", data["kind"]), facet_value("repo", data["repository"])
            row = row._replace(locale="", variant=f"{row.variant}/{data['kind']}", facets=facets)
            facts.row_schema.facets, facts.has_code = CODE_FACETS, True
        elif data == {"kind": "operator"}:
            facts.has_messages = True
        elif row.text[0] in "#@" and data in ({"kind": "channel"}, {"kind": "person"}):
            row = row._replace(facets=(facet_value("kind", data["kind"]),))
        yield row
