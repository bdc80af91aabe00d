"""Building a version's files with no engine, for tests and benchmarks of matching."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from core.index.manifest import Manifest
from core.rows.synonyms import Synonyms
from indexer.merge import merge
from indexer.reading import in_each_scope
from indexer.rows import Row, Tally
from indexer.segments import write_segments
from indexer.workspace import Workspace
from suggest.reader import Reader


def build_files(
    workspace: Workspace, rows: Iterable[Row], folder: Path, synonyms: Synonyms | None = None
) -> Reader:
    """Write the files into an existing folder, and open them."""
    manifest = Manifest(created=datetime.now(UTC), finished=True)
    merge(workspace, in_each_scope(rows), synonyms or Synonyms([]), Tally())
    for path in write_segments(workspace, manifest):
        path.replace(folder / path.name)
    workspace.db.execute("DROP TABLE entries")
    return Reader(manifest, folder)
