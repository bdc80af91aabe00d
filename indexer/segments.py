"""From the table `entries` to a version's files. This needs no engine."""

from collections.abc import Iterator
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


def measure(workspace: Workspace, manifest: Manifest) -> None:
    """Note in the manifest how many entries there are, and how many of them the files will hold."""
    totals = f"SELECT locale, {SUM_OF_POPULARITY} FROM entries WHERE NOT (is_private OR is_run) GROUP BY 1 ORDER BY 1"
    manifest.locale_totals = dict(workspace.stream(totals))
    manifest.total = manifest.locale_totals.pop("", 0.0)
    manifest.entries = workspace.row("SELECT count(*) FROM entries WHERE locale = ''")[0]
    manifest.public, manifest.private = _part(workspace, "NOT is_private"), _part(workspace, "is_private")


def write_segments(workspace: Workspace, manifest: Manifest) -> list[Path]:
    """Write them into the workspace's folder. Call `measure` first."""
    public, private = workspace.folder / "table", workspace.folder / "private"
    with write_store(public) as store:
        _write_entries(workspace, store, range(manifest.public.in_table))
        manifest.top_word, manifest.every_word = write_vocabulary(workspace, store)
    if not manifest.private.entries:
        return [public]
    with write_store(private) as store:
        first = manifest.public.entries
        _write_entries(workspace, store, range(first, first + manifest.private.in_table))
        write_private_vocabulary(workspace, store)
    return [public, private]


def _part(workspace: Workspace, condition: str) -> Part:
    """A segment holds as many of the best entries as `table_budget` allows."""
    entries, runs, locales, fitting, floor = workspace.row(f"""
        SELECT count(*), count(*) FILTER (is_run), list(DISTINCT locale) FILTER (NOT is_run),
               count(*) FILTER (fits), min(popularity) FILTER (fits AND NOT is_run) FROM (
            SELECT locale, is_run, popularity, {workspace.settings.table_budget} >= sum(
                strlen(entry) + {workspace.long_data.bytes_sql("entry")} + strlen(words)
                + {_KEY_BYTES} + len(word_keys) * {_POSTING_BYTES}
                + list_sum([strlen(key) + {_KEY_BYTES} FOR key IN text_keys])
            ) OVER (ORDER BY rank) AS fits FROM entries WHERE {condition}
        )
    """)
    locales = sorted({"", *(locales or ())})
    return Part(entries=entries, runs=runs, in_table=fitting, floor=floor or 0.0, locales=locales)


def _write_entries(workspace: Workspace, store: StoreWriter, ranks: range) -> None:
    # The engine's copy of an entry ends before its words.
    entry = "coalesce(table_entry, entry)"
    in_order = workspace.stream(f"""
        SELECT rank, if(words = '', {entry}, {entry}[:-2] || ',' || words || ']') FROM entries
        WHERE rank >= {ranks.start} AND rank < {ranks.stop} ORDER BY rank
    """)
    restored = workspace.long_data.restored
    store.put("entries", ((rank.to_bytes(4), restored(text).encode()) for rank, text in in_order))
    for name, column in (("texts", "text_keys"), ("words", "word_keys"), ("facets", "facet_keys")):
        write_postings(store, name, _posting_lists(workspace, column, ranks))


def _posting_lists(workspace: Workspace, column: str, ranks: range) -> Iterator[tuple[bytes, list[int]]]:
    workspace.db.execute("CREATE OR REPLACE TABLE postings (key VARCHAR, ranks UINTEGER[])")
    for start in ranks[::_ENTRIES_AT_ONCE]:
        workspace.db.execute(f"""
            INSERT INTO postings SELECT key, list_distinct(list(rank)) FROM (
                SELECT unnest({column}) AS key, rank FROM entries
                WHERE rank >= {start} AND rank < {min(start + _ENTRIES_AT_ONCE, ranks.stop)}
            ) GROUP BY key
        """)
    last_key, numbers = None, []
    for key, some in workspace.stream("SELECT encode(key), ranks FROM postings ORDER BY key"):
        if key == last_key:
            numbers += some
            continue
        if last_key is not None:
            yield last_key, numbers
        last_key, numbers = key, some
    if last_key is not None:
        yield last_key, numbers
    workspace.db.execute("DROP TABLE postings")
