"""One build: read, merge, write a new version, check it, and move the alias.

The live version is untouched until the last step. A build that fails deletes what it made, and
the next build deletes what a killed one left.
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple

from core.errors import ForetypeError
from core.settings import Settings
from engine import bulk, files, finishing
from engine.versions import Version, Versions
from indexer import outputs
from indexer.merge import merge
from indexer.progress import Steps, counted
from indexer.rows import Row, Tally
from indexer.synonyms import Synonyms
from indexer.workspace import Workspace, open_workspace

Read = Callable[[Workspace, Tally], Iterable[Row]]


class Built(NamedTuple):
    version: Version
    tally: Tally


def build(
    settings: Settings,
    versions: Versions,
    sources: Sequence[str],
    read: Read,
    synonyms: Synonyms,
    steps: Steps,
) -> Built:
    tally = Tally()
    with versions.build_lock() as lock, open_workspace(settings) as workspace:
        with steps.step("Reading and merging") as advance:
            total = merge(workspace, counted(read(workspace, tally), advance), synonyms, tally)
        if not total:
            raise ForetypeError(
                f"Nothing to suggest: {tally.read:,} rows read, none kept. Nothing was changed."
            )
        with versions.drafting() as version:
            version.manifest.sources = list(sources)
            version.manifest.entries = total
            _fill(settings, versions, version, workspace, steps)
            lock.confirm()
            version.manifest.finished = True
            versions.save(version)
        versions.promote(version.name)
        versions.prune(settings.grace_seconds, keep_staged=True)
    return Built(version, tally)


def _fill(
    settings: Settings, versions: Versions, version: Version, workspace: Workspace, steps: Steps
) -> None:
    engine, index, manifest = versions.engine, version.index, version.manifest
    table, vocabulary = workspace.folder / "table", workspace.folder / "vocabulary"
    with steps.step("Loading the engine", manifest.entries) as advance:
        bulk.load(engine, index, outputs.documents(workspace, manifest.entries), advance)
    # The engine merges on one core, which leaves another for us.
    merging = _in_background(partial(finishing.merge, engine, index))
    with steps.step("Writing the prefix table"):
        manifest.table_entries, manifest.table_floor = outputs.table(workspace, table, settings.table_budget)
    with steps.step("Writing the vocabulary"):
        manifest.top_word = outputs.spelling(workspace, vocabulary)
    with steps.step("Merging segments"):
        merging.result()
    with steps.step("Storing and checking"):
        manifest.files = {path.name: files.upload(engine, index, path) for path in (table, vocabulary)}
        finishing.verify(
            engine, index, manifest.entries + sum(file.chunks for file in manifest.files.values())
        )
        finishing.replicate(engine, index)
        finishing.warm(engine, index)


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
