"""From the table `entries` to a version in the engine: its documents, its files and its replicas."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime

from core.changes import Change
from core.index.manifest import Manifest
from core.settings import CollectionSettings
from engine import bulk, finishing, indices
from engine.stores import files
from engine.stores.version import Version
from engine.stores.versions import Versions
from indexer.changes import write_puts
from indexer.documents import documents
from indexer.progress import Steps
from indexer.segments import write_segments
from indexer.workspace import Workspace


@contextmanager
def written_version(
    versions: Versions,
    workspace: Workspace,
    collection: CollectionSettings,
    steps: Steps,
    puts: Iterable[Change],
    name: str | None = None,
) -> Iterator[Version]:
    """Yields the version, so that the caller can complete its manifest. Then it is saved as finished."""
    manifest = Manifest(created=datetime.fromtimestamp(versions.state.now(), UTC))
    with steps.step("Writing the posting lists"):
        paths = write_segments(workspace, manifest) + write_puts(workspace, puts)
    engine, entries = versions.engine, manifest.public.entries + manifest.private.entries
    shards = collection.shards or finishing.shards_for(entries)
    with versions.drafting(shards, name, collection.replicas) as draft:
        version = replace(draft, manifest=manifest)
        with steps.step("Loading the engine", entries) as advance:
            bulk.load(engine, version.index, documents(workspace, manifest), advance)
        with steps.step("Merging segments"):
            finishing.refresh(engine, version.index)
            finishing.merge(engine, version.index, manifest)
        with steps.step("Storing the files"):
            manifest.files = {path.name: files.upload(engine, version.index, path) for path in paths}
        with steps.step("Replicating and warming"):
            if not indices.replicate(engine, version.index, collection.replicas):
                steps.note(f"Some replicas of {version.index} are missing. The engine adds them when it can.")
            finishing.warm(engine, version.index)
        manifest.finished = True
        yield version
        versions.save(version)
