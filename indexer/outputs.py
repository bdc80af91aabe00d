"""What a version is made of, each streamed from the table `entries`."""

from collections.abc import Iterator
from pathlib import Path

import orjson

from core.keys import WORD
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
            WITH keys AS NOT MATERIALIZED (SELECT unnest(inner_keys) AS key, rank FROM entries)
            SELECT key, rank FROM keys WHERE key IN (SELECT key FROM keys GROUP BY key HAVING count(*) > {TOP_K})
            QUALIFY row_number() OVER (PARTITION BY key ORDER BY rank) = {TOP_K}
        """)
    )
    for rank, entry, prefix, inner in workspace.stream(
        "SELECT rank, entry, prefix_keys, inner_keys FROM entries"
    ):
        source = {"entry": entry, "prefix": {"input": prefix, "weight": total - rank}}
        if inner := [key for key in inner if rank <= last_useful.get(key, rank)]:
            source["inner"] = {"input": inner, "weight": total - rank}
        yield bulk.action(rank, orjson.dumps(source))


def table(workspace: Workspace, path: Path, budget: int) -> tuple[int, float]:
    """Write as many of the best entries as the budget holds. Return how many, and the last one's popularity."""
    held, floor = workspace.row(
        f"""
        SELECT count(*), coalesce(min(popularity), 0) FROM (
            SELECT popularity, sum(
                strlen(entry) + {_OVERHEAD_BYTES}
                + list_sum([strlen(key) + {_OVERHEAD_BYTES} FOR key IN prefix_keys || inner_keys])
            ) OVER (ORDER BY rank) AS size FROM entries
        ) WHERE size <= ?
        """,
        [budget],
    )
    entries = workspace.stream(f"SELECT entry FROM entries WHERE rank < {held} ORDER BY rank")
    hits = workspace.stream(f"""
        SELECT unnest(prefix_keys) AS key, rank AS hit FROM entries WHERE rank < {held}
        UNION ALL SELECT unnest(inner_keys), rank + {INNER} FROM entries WHERE rank < {held}
        ORDER BY key, hit
    """)
    write_table(path, (entry for (entry,) in entries), hits)
    return held, floor


def spelling(workspace: Workspace, path: Path) -> float:
    """Write the vocabulary of the most popular words. Return the first one's popularity."""
    words = dict(
        workspace.stream(
            r"""
            SELECT word, round(ln(sum(exp(least(popularity, 600)))), 3) AS total FROM (
                SELECT popularity, unnest(list_distinct(regexp_extract_all(words, ?))) AS word
                FROM entries WHERE shelf = ''
            ) WHERE length(word) <= ? AND NOT regexp_matches(word, '\pN')
            GROUP BY word ORDER BY total DESC, word LIMIT ?
            """,
            [WORD, GUESSING.max_word_chars, GUESSING.vocabulary_words],
        )
    )
    with write_store(path) as store:
        for section, pairs in vocabulary.sections(words):
            store.put(section, pairs)
    return float(next(iter(words.values()), 0.0))
