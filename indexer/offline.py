"""Building a version's files with no engine, so that matching can be tried and tested without one."""

from pathlib import Path

from indexer.ready_lists import write_ready_lists
from indexer.workspace import Workspace
from indexer.write import Content, merged, write_files
from suggest.reader import Reader


def build_files(workspace: Workspace, content: Content, folder: Path) -> Reader:
    """Write the files into an existing folder, and open them."""
    manifest = merged(workspace, content)
    manifest.finished = True
    for path in write_files(workspace, manifest, content) + write_ready_lists(workspace, manifest):
        path.replace(folder / path.name)
    workspace.db.execute("DROP TABLE entries")
    return Reader(manifest, folder)
