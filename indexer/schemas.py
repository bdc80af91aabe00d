"""The DuckDB tables that carry a row from its source to a version, in that order: `given`, `merged`, `entries`."""

_TEXT, _TEXTS = "VARCHAR", "VARCHAR[]"

# Rows that agree in these make one entry.
_IDENTITY = {
    "name": _TEXT,  # the text, as `identity` gives it
    "variant": _TEXT,
    "row_id": _TEXT,
    "scope": _TEXT,  # a tag, or empty
    "locale": _TEXT,
}

# One for each `Row`.
GIVEN = _IDENTITY | {
    "origin": _TEXT,
    "text": _TEXT,
    "count": _TEXT,  # an exact decimal
    "data": _TEXT,
    "aliases": _TEXTS,
    "facets": _TEXTS,
}

# One for each entry in each scope.
MERGED = _IDENTITY | {
    "is_run": "BOOLEAN",
    "counted": "BOOLEAN",  # whether it comes from what people wrote
    "size": _TEXT,  # the count, as a text that sorts as the number does
    "among_equals": _TEXT,
    "popularity": "DOUBLE",
    "fields": _TEXT,  # the stored `Entry`, less its rank
    "letters": "INTEGER",  # of its text and aliases
}

# `entries` has one row for each entry, with its `rank`, its `scopes` and `is_private`. There, `entry` is `fields`
# with the rank put in. indexer/merge.py makes it.
