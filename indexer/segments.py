"""From the table `entries` to a version's files. This needs no engine."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from core.index import spelling
from core.index.arrays import Arrays, write_arrays
from core.index.manifest import (
    DICTIONARY,
    PRIVATE,
    PRIVATE_RUNS,
    PUBLIC,
    PUBLIC_RUNS,
    VOCABULARY,
    Manifest,
    Part,
)
from core.index.writer import arrays_of_words, segment_arrays
from core.synonyms import Synonyms
from core.text.languages import Languages
from indexer.chunks import chunk_of, words_in
from indexer.parallel import batches
from indexer.workspace import Workspace
from typo.dictionary import dictionary_arrays
from typo.synonyms import synonym_words

SEGMENT_BYTES = 512 << 20  # about 2,000,000 phrases. It bounds the memory that writing one takes.

_ENTRY_BYTES, _LETTER_BYTES = 70, 6  # what the arrays add to an entry, and to each letter of its names
_ENTRIES_AT_ONCE, _BATCH_BYTES = 5_000, 400_000
_KINDS = {
    (False, False): PUBLIC,
    (True, False): PRIVATE,
    (False, True): PUBLIC_RUNS,
    (True, True): PRIVATE_RUNS,
}


def measure(workspace: Workspace, manifest: Manifest) -> None:
    """Note in the manifest how many entries there are, and how many of them the files will hold."""
    public = "FROM entries WHERE NOT (is_private OR is_run)"
    manifest.best = dict(workspace.stream(f"SELECT locale, max(popularity) {public} GROUP BY 1 ORDER BY 1"))
    manifest.total = (
        workspace.row(f"SELECT round(ln(sum(exp(popularity))), 3) {public} AND locale = ''")[0] or 0.0
    )
    manifest.entries = workspace.row("SELECT count(*) FROM entries WHERE locale = ''")[0]
    manifest.public, manifest.private = _part(workspace, "NOT is_private"), _part(workspace, "is_private")
    best = workspace.stream("SELECT entry ->> 1 FROM entries WHERE NOT is_private ORDER BY rank LIMIT 500")
    manifest.language = Languages([text for (text,) in best]).main()


def write_segments(workspace: Workspace, manifest: Manifest) -> list[Path]:
    """Write them and the dictionary into the workspace's folder. Call `measure` first."""
    paths = [write_arrays(workspace.folder / name, arrays) for name, arrays in _segments(workspace, manifest)]
    manifest.segments = [path.name for path in paths]
    return [*paths, write_arrays(workspace.folder / DICTIONARY, dictionary_arrays(manifest.language))]


def arrays_of(workspace: Workspace, sql: str, *, is_private: bool) -> Arrays:
    """A segment from a query for the fields of `Placed`, with the entry as JSON."""
    chunks = workspace.pool.map(chunk_of, _in_batches(workspace, sql))
    return segment_arrays(chunks, is_private=is_private, folder=workspace.folder, spread=workspace.pool.map)


def _in_batches(workspace: Workspace, sql: str) -> Iterator[list[tuple[Any, ...]]]:
    """By size, since one row's data may be a thousand times another's."""
    batch, size = [], 0
    for stored, *placing in workspace.stream(sql):
        batch.append((entry := workspace.long_data.restored(stored), *placing))
        if (size := size + len(entry)) > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _segments(workspace: Workspace, manifest: Manifest) -> Iterator[tuple[str, Arrays]]:
    public, private = manifest.public, manifest.private
    parts = workspace.stream(f"""
        SELECT is_private, is_run, part, min(rank), max(rank) FROM (
            SELECT is_private, is_run, rank,
                   sum({_bytes_sql(workspace)}) OVER (PARTITION BY is_private, is_run ORDER BY rank)
                   // {SEGMENT_BYTES} AS part
            FROM entries WHERE rank < if(is_private, {public.entries + private.in_table}, {public.in_table})
        ) GROUP BY ALL ORDER BY ALL
    """)
    for is_private, is_run, part, first, last in list(parts):
        rows = f"SELECT entry, locale, scopes, counted FROM entries WHERE rank BETWEEN {first} AND {last} ORDER BY rank"
        yield f"{_KINDS[is_private, is_run]}-{part}", arrays_of(workspace, rows, is_private=is_private)
    best = manifest.best.get("", 0.0)
    lists = [_other_words(workspace, manifest), synonym_words(Synonyms(manifest.row_schema.synonyms), best)]
    for part, words in enumerate(filter(None, lists)):
        yield f"{VOCABULARY}-{part}", arrays_of_words(words, workspace.pool.map)


def _other_words(workspace: Workspace, manifest: Manifest) -> list[tuple[str, float]]:
    """The best words of the public entries that no segment holds as such. One too many shows that some are left out."""
    found: dict[str, float] = {}
    entries = workspace.stream(f"""
        SELECT entry FROM entries
        WHERE NOT is_private AND (is_run OR (rank >= {manifest.public.in_table} AND locale = ''))
        ORDER BY popularity DESC, rank
    """)
    for some in workspace.pool.map(words_in, batches(entries, _ENTRIES_AT_ONCE)):
        for word, popularity in some.items():
            found.setdefault(word, popularity)
        if len(found) > spelling.MAX_WORDS:
            break
    return list(found.items())[: spelling.MAX_WORDS + 1]


def _bytes_sql(workspace: Workspace) -> str:
    """About how much of a segment an entry takes."""
    return f"strlen(entry) + {workspace.long_data.bytes_sql('entry')} + {_ENTRY_BYTES} + letters * {_LETTER_BYTES}"


def _part(workspace: Workspace, condition: str) -> Part:
    """The segments hold as many of the best entries as `table_budget` allows."""
    entries, runs, locales, fitting, beyond = workspace.row(f"""
        SELECT count(*), count(*) FILTER (is_run), list(DISTINCT locale) FILTER (NOT is_run),
               count(*) FILTER (fits), max(popularity) FILTER (NOT (fits OR is_run)) FROM (
            SELECT locale, is_run, popularity,
                   {workspace.settings.table_budget} >= sum({_bytes_sql(workspace)}) OVER (ORDER BY rank) AS fits
            FROM entries WHERE {condition}
        )
    """)
    locales = sorted({"", *(locales or ())})
    return Part(entries=entries, runs=runs, in_table=fitting, beyond=beyond or 0.0, locales=locales)
