"""From the table `entries` to a version in the engine: its documents, its files and its replicas."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial

from core.index.manifest import FILES
from core.settings import CollectionSettings
from engine import bulk, finishing
from engine.client import Engine
from engine.stores import files
from engine.stores.version import Version
from engine.stores.versions import Versions
from indexer import outputs
from indexer.progress import Steps
from indexer.scopes import write_scopes
from indexer.vocabulary import write_vocabulary
from indexer.workspace import Workspace


@contextmanager
def written_version(
    versions: Versions,
    workspace: Workspace,
    collection: CollectionSettings,
    steps: Steps,
    name: str | None = None,
) -> Iterator[Version]:
    """Yields the version, so that the caller can complete its manifest. Then it is saved as finished."""
    documents, entries = workspace.row("SELECT count(*), count(*) FILTER (shelf = '') FROM entries")
    with versions.drafting(collection.shards or finishing.shards_for(documents), name) as version:
        _fill(versions.engine, version, workspace, documents, steps)
        with steps.step("Replicating and warming"):
            finishing.replicate(versions.engine, version.index, collection.replicas)
            finishing.warm(versions.engine, version.index)
        version.manifest.entries, version.manifest.finished = entries, True
        yield version
        versions.save(version)


def _fill(engine: Engine, version: Version, workspace: Workspace, documents: int, steps: Steps) -> None:
    index, manifest, folder = version.index, version.manifest, workspace.folder
    budget = workspace.settings.table_budget
    with steps.step("Loading the engine", documents) as advance:
        bulk.load(engine, index, outputs.documents(workspace, documents), advance)
    # The engine does this on one core, which leaves another for us.
    refreshing = _in_background(partial(finishing.refresh, engine, index))
    with steps.step("Writing the prefix table"):
        manifest.public = outputs.table(workspace, folder / "table", budget, private=False)
        manifest.private = outputs.table(workspace, folder / "private", budget, private=True)
        manifest.locales, manifest.total = outputs.locales(workspace), outputs.total_popularity(workspace)
    with steps.step("Writing the vocabulary"):
        manifest.top_word, manifest.every_word = write_vocabulary(workspace, folder / "vocabulary")
        if manifest.private.entries and manifest.private.whole:
            write_scopes(workspace, folder / "scopes")
    with steps.step("Merging segments"):
        refreshing.result()
        finishing.merge(engine, index, manifest)
    with steps.step("Storing the table"):
        written = (folder / name for name in FILES if (folder / name).exists())
        manifest.files = {path.name: files.upload(engine, index, path) for path in written}


def _in_background(work: Callable[[], None]) -> Future[None]:
    """Unlike an executor's thread, this one does not hold up Ctrl-C until its work is done."""
    outcome: Future[None] = Future()

    def run() -> None:
        try:
            work()
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome
