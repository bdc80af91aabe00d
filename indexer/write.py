"""The one way to write a version. A build, fold, upgrade, erasure and restore differ only in their `Content`.

rows -> changes and withdrawals -> merge -> the engine's documents and the files -> replicas
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from core.changes import Position
from core.errors import ForetypeError
from core.index.manifest import LEDGER, Manifest, SourceFacts
from core.ledger.file import write_ledger
from core.ledger.ledger import Ledger, is_withdrawn
from core.ledger.marks import ANY_SCOPE, marks_in, marks_of
from core.ledger.settling import Settling
from core.ledger.withdrawals import Withdrawals
from core.rows.row import Row
from core.settings import CollectionSettings
from engine import bulk, finishing, indices
from engine.stores import files
from engine.stores.version import Version
from engine.stores.versions import Versions
from indexer.documents import documents
from indexer.merge import merge
from indexer.parallel import in_background
from indexer.progress import Steps, counted
from indexer.segments import measure, write_segments
from indexer.tally import Tally
from indexer.workspace import Workspace


class Job(NamedTuple):
    """Where a version goes. Hold the build lock."""

    versions: Versions
    workspace: Workspace
    collection: CollectionSettings
    steps: Steps


class Content(NamedTuple):
    """What it is made of. The rest may change until the last of the rows has been read."""

    rows: Iterable[Row]
    settling: Settling  # what the rows have been through
    facts: SourceFacts
    ledger: Ledger  # all the changes that it will hold
    position: Position
    tally: Tally


def merged(workspace: Workspace, content: Content) -> Manifest:
    """Make the table `entries`, and the manifest of a version that has them."""
    merge(workspace, content.rows, content.facts, content.settling, content.tally)
    # A rewrite keeps its build's record.
    content.facts.left_out = content.facts.left_out or content.tally.left_out()
    manifest = Manifest(**dict(content.facts), position=content.position)
    manifest.erased = max((one.at for one in content.ledger.wide() if one.subject == "author"), default=0)
    measure(workspace, manifest)
    return manifest


def write_files(workspace: Workspace, manifest: Manifest, content: Content) -> list[Path]:
    """The segments and the ledger, into the workspace's folder."""
    ledger, withdrawals = content.ledger, Withdrawals(content.ledger.wide(), manifest)
    ledger.marks |= marks_of(content.settling.gone)
    ledger.discard(one for one in ledger if one.is_derived and is_withdrawn(one, withdrawals))
    beyond = manifest.public.entries + manifest.private.in_table
    private = workspace.stream(f"SELECT entry ->> 1 FROM entries WHERE rank >= {beyond} AND locale = ''")
    marks = (mark for (text,) in private for mark in marks_in([ANY_SCOPE], text))
    try:
        write_ledger(path := workspace.folder / LEDGER, ledger, marks)
        return [*write_segments(workspace, manifest), path]
    except OSError as error:
        raise ForetypeError(
            f"The build could not write to {workspace.folder.parent}: {error}. Check its free space."
        ) from error


@contextmanager
def written_version(job: Job, content: Content, name: str | None = None) -> Iterator[Version]:
    """Yields the version, so that the caller can check it. Then it is saved as finished."""
    versions, workspace, collection, steps = job
    with steps.step("Reading and merging") as advance:
        manifest = merged(workspace, content._replace(rows=counted(content.rows, advance)))
    engine, entries = versions.engine, manifest.public.entries + manifest.private.entries
    shards = collection.shards or finishing.shards_for(entries)
    with versions.drafting(shards, name, collection.replicas) as draft:
        manifest.drafted = draft.manifest.drafted
        version = replace(draft, manifest=manifest)
        writing = in_background(partial(write_files, workspace, manifest, content))
        with steps.step("Loading the engine", entries) as advance:
            bulk.load(engine, version.index, documents(workspace, manifest), advance)
        merging = in_background(partial(finishing.merge, engine, version.index, manifest))
        with steps.step("Writing the segments"):
            paths = writing.result()
        with steps.step("Storing the files"):
            manifest.files = {path.name: files.upload(engine, version.index, path) for path in paths}
        with steps.step("Waiting for the engine"):
            merging.result()
        with steps.step("Replicating and warming"):
            if not indices.replicate(engine, version.index, collection.replicas):
                steps.note(f"Some replicas of {version.index} are missing. The engine adds them when it can.")
            finishing.warm(engine, version.index)
        manifest.finished = True
        yield version
        versions.save(version)
