"""What a version is made of, each streamed from the table `entries`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from core.keys import WORD
from core.manifest import Part
from core.policy import GUESSING
from core.store import write_store
from core.table import INNER, TOP_K, write_table
from engine import bulk
from indexer.workspace import Workspace
from typo import vocabulary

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
    for rank, scope, entry, prefix, inner in workspace.stream(
        "SELECT rank, scope, entry, prefix_keys, inner_keys FROM entries"
    ):
        source: dict[str, Any] = {"entry": entry}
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
    # A table first: sorted straight from `unnest`, tens of millions of keys do not spill to disk.
    workspace.table(
        "hits",
        f"""SELECT scope || unnest(prefix_keys) AS key, rank AS hit FROM {rows}
            UNION ALL SELECT scope || unnest(inner_keys), rank + {INNER} FROM {rows}""",
    )
    entries = workspace.stream(f"SELECT rank, entry FROM {rows} ORDER BY rank")
    write_table(path, entries, workspace.stream("FROM hits ORDER BY key, hit"))
    workspace.db.execute("DROP TABLE hits")
    return Part(entries=total, in_table=held, floor=floor or 0.0)


def total_popularity(workspace: Workspace) -> float:
    total = "round(ln(sum(exp(least(popularity, 600)))), 3)"
    return float(
        workspace.row(f"SELECT coalesce({total}, 0) FROM entries WHERE shelf = '' AND scope = ''")[0]
    )


def locales(workspace: Workspace) -> set[str]:
    return {
        shelf
        for (shelf,) in workspace.stream(
            "SELECT DISTINCT shelf FROM entries WHERE scope = '' AND shelf <> ''"
        )
        if shelf.startswith(("language=", "region="))
    }


def spelling(workspace: Workspace, path: Path) -> tuple[float, bool]:
    """Write the most popular words. Return the first one's popularity, and whether all of them fit."""
    words = dict(
        workspace.stream(
            r"""
            SELECT word, round(ln(sum(exp(least(popularity, 600)))), 3) AS total FROM (
                SELECT popularity, unnest(list_distinct(regexp_extract_all(words, ?))) AS word
                FROM entries WHERE shelf = '' AND scope = ''
            ) WHERE length(word) <= ? AND NOT regexp_matches(word, '\pN')
            GROUP BY word ORDER BY total DESC, word LIMIT ?
            """,
            [WORD, GUESSING.max_word_chars, GUESSING.vocabulary_words],
        )
    )
    with write_store(path) as store:
        for section, pairs in vocabulary.sections(words):
            store.put(section, pairs)
    return float(next(iter(words.values()), 0.0)), len(words) < GUESSING.vocabulary_words
