"""What a version is made of, each streamed from the table `entries`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from core.index.manifest import Part
from core.table import INNER, TOP_K, write_table
from engine import bulk
from indexer.merge import SUM_OF_POPULARITY
from indexer.workspace import Workspace

_OVERHEAD_BYTES = 20  # what LMDB and the hit add to each key or entry


def documents(workspace: Workspace, total: int) -> Iterator[bytes]:
    """The engine's documents. Weights are ranks reversed, since it takes no large or broken number."""
    # Of the many entries that end alike, only the best can ever be shown for that ending, and the
    # engine is slow to index repeated keys.
    last_useful = dict(
        workspace.stream(f"""
            WITH keys AS NOT MATERIALIZED (SELECT scope || unnest(inner_keys) AS key, rank FROM entries)
            SELECT key, rank FROM keys WHERE key IN (SELECT key FROM keys GROUP BY key HAVING count(*) > {TOP_K})
            QUALIFY row_number() OVER (PARTITION BY key ORDER BY rank) = {TOP_K}
        """)
    )
    for rank, scope, entry, prefix, inner, counted in workspace.stream(
        "SELECT rank, scope, entry, prefix_keys, inner_keys, counted FROM entries"
    ):
        source: dict[str, Any] = {"entry": entry, "counted": True} if counted else {"entry": entry}
        inner = [key for key in inner if rank <= last_useful.get(scope + key, rank)]
        for field, keys in (("prefix", prefix), ("inner", inner)):
            if keys and scope:
                source[f"private_{field}"] = {
                    "input": keys,
                    "weight": total - rank,
                    "contexts": {"scope": [scope]},
                }
            elif keys:
                source[field] = {"input": keys, "weight": total - rank}
        yield bulk.action(rank, msgspec.json.encode(source))


def table(workspace: Workspace, path: Path, budget: int, *, private: bool) -> Part:
    """Write as many of the best public or private entries as the budget holds."""
    rows = f"entries WHERE (scope <> '') = {private}"
    total, held, floor, last = workspace.row(f"""
        SELECT count(*), count(*) FILTER (fits), min(popularity) FILTER (fits), max(rank) FILTER (fits) FROM (
            SELECT rank, popularity, {budget} >= sum(
                strlen(entry) + {_OVERHEAD_BYTES}
                + list_sum([strlen(scope || key) + {_OVERHEAD_BYTES} FOR key IN prefix_keys || inner_keys])
            ) OVER (ORDER BY rank) AS fits FROM {rows}
        )
    """)
    rows += f" AND rank <= {last if held else -1}"
    entries = workspace.stream(f"SELECT rank, entry FROM {rows} ORDER BY rank")
    write_table(
        path, entries, stream_hits(workspace, rows, "SELECT scope || key AS key, hit FROM hits ORDER BY ALL")
    )
    return Part(entries=total, in_table=held, floor=floor or 0.0)


def stream_hits(workspace: Workspace, rows: str, query: str) -> Iterator[Any]:
    """A query of the table `hits`, which holds the scope, key and hit of each of the rows' keys."""
    # A table first: sorted straight from `unnest`, tens of millions of keys do not spill to disk.
    workspace.table(
        "hits",
        f"""SELECT scope, unnest(prefix_keys) AS key, rank AS hit FROM {rows}
            UNION ALL SELECT scope, unnest(inner_keys), rank + {INNER} FROM {rows}""",
    )
    yield from workspace.stream(query)
    workspace.db.execute("DROP TABLE hits")


def total_popularity(workspace: Workspace) -> float:
    rows = "entries WHERE shelf = '' AND scope = ''"
    return float(workspace.row(f"SELECT coalesce({SUM_OF_POPULARITY}, 0) FROM {rows}")[0])


def locales(workspace: Workspace) -> set[str]:
    return {
        shelf
        for (shelf,) in workspace.stream(
            "SELECT DISTINCT shelf FROM entries WHERE scope = '' AND shelf <> ''"
        )
        if shelf.startswith(("language=", "region="))
    }
