"""From the table `entries` to a version's files. This needs no engine."""

from collections.abc import Iterator
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path

from core.index.manifest import Manifest, Part
from core.index.postings import write_postings
from core.index.store import StoreWriter, write_store
from indexer.merge import SUM_OF_POPULARITY
from indexer.vocabulary import write_private_vocabulary, write_vocabulary
from indexer.workspace import Workspace

_KEY_BYTES = 20  # what LMDB and the number add to each text key or entry
_POSTING_BYTES = 8
_ENTRIES_AT_ONCE = 250_000  # DuckDB cannot spill the lists that it is aggregating.


def write_segments(workspace: Workspace, manifest: Manifest) -> list[Path]:
    """Write them into the workspace's folder, and describe them in the manifest."""
    totals = f"SELECT locale, {SUM_OF_POPULARITY} FROM entries WHERE NOT (is_private OR is_run) GROUP BY 1 ORDER BY 1"
    manifest.locale_totals = dict(workspace.stream(totals))
    manifest.total = manifest.locale_totals.pop("", 0.0)
    manifest.entries = workspace.row("SELECT count(*) FROM entries WHERE locale = ''")[0]

    public, private = workspace.folder / "table", workspace.folder / "private"
    with write_store(public) as store:
        manifest.public = _write_entries(workspace, store, "entries WHERE NOT is_private")
        manifest.top_word, manifest.every_word = write_vocabulary(workspace, store)
    if not workspace.row("SELECT bool_or(is_private) FROM entries")[0]:
        return [public]
    with write_store(private) as store:
        manifest.private = _write_entries(workspace, store, "entries WHERE is_private")
        write_private_vocabulary(workspace, store)
    return [public, private]


def _write_entries(workspace: Workspace, store: StoreWriter, rows: str) -> Part:
    """Write as many of the best entries as the budget holds."""
    entries, runs, locales, first, fitting, floor = workspace.row(f"""
        SELECT count(*), count(*) FILTER (is_run), list(DISTINCT locale) FILTER (NOT is_run), min(rank),
               count(*) FILTER (fits), min(popularity) FILTER (fits AND NOT is_run) FROM (
            SELECT rank, locale, is_run, popularity, {workspace.settings.table_budget} >= sum(
                strlen(entry) + {workspace.long_data.bytes_sql("entry")} + strlen(words)
                + {_KEY_BYTES} + len(word_keys) * {_POSTING_BYTES}
                + list_sum([strlen(key) + {_KEY_BYTES} FOR key IN text_keys])
            ) OVER (ORDER BY rank) AS fits FROM {rows}
        )
    """)
    ranks = range(first or 0, (first or 0) + fitting)
    # The engine's copy of an entry ends before its words.
    entry = "coalesce(table_entry, entry)"
    stored = f"if(words = '', {entry}, {entry}[:-2] || ',' || words || ']')"
    in_order = f"SELECT rank, {stored} FROM {rows} AND rank < {ranks.stop} ORDER BY rank"
    restored = workspace.long_data.restored
    store.put(
        "entries", ((rank.to_bytes(4), restored(text).encode()) for rank, text in workspace.stream(in_order))
    )
    for name, column in (("texts", "text_keys"), ("words", "word_keys"), ("facets", "facet_keys")):
        write_postings(store, name, _posting_lists(workspace, column, ranks))
    return Part(
        entries=entries,
        runs=runs,
        in_table=fitting,
        floor=floor or 0.0,
        locales=sorted({"", *(locales or ())}),
    )


def _posting_lists(workspace: Workspace, column: str, ranks: range) -> Iterator[tuple[bytes, Iterator[int]]]:
    workspace.db.execute("CREATE OR REPLACE TABLE postings (key VARCHAR, ranks UINTEGER[])")
    for start in ranks[::_ENTRIES_AT_ONCE]:
        workspace.db.execute(f"""
            INSERT INTO postings SELECT key, list(rank) FROM (
                SELECT unnest({column}) AS key, rank FROM entries
                WHERE rank >= {start} AND rank < {min(start + _ENTRIES_AT_ONCE, ranks.stop)}
            ) GROUP BY key
        """)
    for key, parts in groupby(
        workspace.stream("SELECT encode(key), ranks FROM postings ORDER BY key"), itemgetter(0)
    ):
        yield key, chain.from_iterable([part for _, part in parts])
    workspace.db.execute("DROP TABLE postings")
