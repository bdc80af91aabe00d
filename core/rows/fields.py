"""The parts of a row that a patch can change by themselves."""

from collections.abc import Collection

import msgspec

from core.index.names import PUT
from core.rows.row import Row

# A field is `text`, `count_` or `aliases`, or one of these followed by a key of `data` or by the start of some facets.
DATA, FACETS = "data:", "facets:"
WHERE = "where"  # a column of `--where`, which no row keeps
WHOLE = "whole"  # all of the row, as a put changes it

_OWN = ("text", "count_", "aliases")


def with_fields(row: Row, other: Row, fields: Collection[str]) -> Row:
    """The row with those fields of the other."""
    data, given = (msgspec.json.decode(one.data or "{}") for one in (row, other))
    data |= {key: given.get(key) for key in _after(DATA, fields)}
    data = {key: value for key, value in data.items() if value is not None}
    starts = _after(FACETS, fields)
    facets = {one for one in row.facets if not one.startswith(starts) and one != PUT}
    return row._replace(
        **{field: getattr(other, field) for field in _OWN if field in fields},
        data=msgspec.json.encode(data).decode() if data else "",
        facets=tuple(sorted(facets.union(one for one in other.facets if one.startswith(starts)))),
    )


def _after(start: str, fields: Collection[str]) -> tuple[str, ...]:
    return tuple(field.removeprefix(start) for field in fields if field.startswith(start))
