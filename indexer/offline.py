"""Building a version's files with no engine, so that matching can be tried and tested without one."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from core.index.manifest import Manifest
from core.rows.synonyms import Synonyms
from core.settings import CollectionSettings
from indexer.build import describe
from indexer.merge import merge
from indexer.reading import in_each_scope, read_rows
from indexer.ready_lists import write_ready_lists
from indexer.rows import Row, Tally
from indexer.segments import measure, write_segments
from indexer.workspace import Workspace
from suggest.reader import Reader


def build_files(
    workspace: Workspace, rows: Iterable[Row], folder: Path, synonyms: Synonyms | None = None
) -> Reader:
    """Write the files into an existing folder, and open them."""
    merge(workspace, in_each_scope(rows), synonyms or Synonyms([]), Tally())
    return _opened(workspace, Manifest(created=datetime.now(UTC), finished=True), folder)


def build_collection(workspace: Workspace, collection: CollectionSettings, folder: Path) -> Reader:
    """The same from a collection's sources."""
    manifest, tally = Manifest(created=datetime.now(UTC), finished=True), Tally()
    rows, synonyms = read_rows(workspace, collection, tally), Synonyms.read(collection.synonyms)
    merge(workspace, rows, synonyms, tally, has_catalogue=collection.has_catalogue)
    describe(manifest, collection, tally)
    return _opened(workspace, manifest, folder)


def _opened(workspace: Workspace, manifest: Manifest, folder: Path) -> Reader:
    measure(workspace, manifest)
    for path in write_segments(workspace, manifest) + write_ready_lists(workspace, manifest):
        path.replace(folder / path.name)
    workspace.db.execute("DROP TABLE entries")
    return Reader(manifest, folder)
