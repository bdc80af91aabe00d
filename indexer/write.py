"""From the table `entries` to a version in the engine: its documents, its files and its replicas."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from core.changes import Change
from core.index.manifest import Manifest
from core.settings import CollectionSettings
from engine import bulk, finishing, indices
from engine.stores import files
from engine.stores.version import Version
from engine.stores.versions import Versions
from indexer.changes import write_puts
from indexer.documents import documents
from indexer.parallel import in_background
from indexer.progress import Steps
from indexer.ready_lists import write_ready_lists
from indexer.segments import measure, write_segments
from indexer.workspace import Workspace


@contextmanager
def written_version(
    versions: Versions,
    workspace: Workspace,
    manifest: Manifest,
    collection: CollectionSettings,
    steps: Steps,
    puts: Iterable[Change],
    name: str | None = None,
) -> Iterator[Version]:
    """Yields the version, so that the caller can check it. Then it is saved as finished."""
    measure(workspace, manifest)
    engine, entries = versions.engine, manifest.public.entries + manifest.private.entries
    shards = collection.shards or finishing.shards_for(entries)
    with versions.drafting(shards, name, collection.replicas) as draft:
        version = replace(draft, manifest=manifest)
        with steps.step("Loading the engine", entries) as advance:
            bulk.load(engine, version.index, documents(workspace, manifest), advance)
        # The engine builds its automata on one core, which leaves the others for the files.
        merging = in_background(partial(finishing.merge, engine, version.index, manifest))
        with steps.step("Writing the posting lists"):
            paths = write_segments(workspace, manifest) + write_puts(workspace, puts)
        with steps.step("Answering the commonest keystrokes"):
            paths += write_ready_lists(workspace, manifest)
        with steps.step("Waiting for the engine"):
            merging.result()
        with steps.step("Storing the files"):
            manifest.files = {path.name: files.upload(engine, version.index, path) for path in paths}
        with steps.step("Replicating and warming"):
            if not indices.replicate(engine, version.index, collection.replicas):
                steps.note(f"Some replicas of {version.index} are missing. The engine adds them when it can.")
            finishing.warm(engine, version.index)
        manifest.finished = True
        yield version
        versions.save(version)
