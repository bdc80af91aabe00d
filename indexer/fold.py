"""Folding the waiting changes into a version. The new one takes its place, so that a rollback still undoes a build."""

from collections.abc import Iterator

from core.settings import Settings
from engine.stores.journal import Journal
from engine.stores.ledgers import known_changes
from engine.stores.version import Version, stored_rows
from engine.stores.versions import Versions
from indexer.progress import Steps
from indexer.rewrite import erasures_for, from_version
from indexer.workspace import open_workspace
from indexer.write import Job, written_version


def fold(settings: Settings, versions: Versions, steps: Steps) -> Iterator[tuple[Version, Version]]:
    """Yield each folded version with its replacement, the live one first."""
    journal = Journal(versions.state, versions.collection)
    with versions.build_lock():
        live, head, history = versions.get(), journal.head(), versions.history()
        live.manifest.require_current(live.index)
        if head.batches > live.manifest.position.batches:
            yield live, refold(settings, versions, live, steps)
        # Without this, a rollback would leave any number of changes waiting, and the journal would only grow.
        kept = history.worth_keeping(versions.state.now(), grace=0)
        for other in versions.all():
            is_kept = other.name in kept or other.state(history) in ("staged", "refused")
            is_behind = other.manifest.is_current and head.load_since(other.manifest.position) > 1
            if is_kept and is_behind and other.name != live.name:
                yield other, refold(settings, versions, other, steps)
        versions.prune(settings.grace_seconds, keep_staged=True)


def refold(
    settings: Settings, versions: Versions, old: Version, steps: Steps, name: str | None = None
) -> Version:
    """Replace a version with one in the present format that holds all changes so far. Hold the build lock."""
    engine = versions.engine
    if not (new := versions.find(name) if name else None):
        with open_workspace(settings) as workspace:
            known = known_changes(engine, versions.collection, old, erasures_for(engine, old.manifest))
            content = from_version(old.manifest, stored_rows(engine, old), known)
            job = Job(versions, workspace, settings.collection(versions.collection), steps)
            with written_version(job, content, name) as new:
                pass  # The gate has passed its rows before.
    versions.supersede(old, new)
    return new


def is_due(versions: Versions) -> bool:
    """Whether half as many changes wait as may. The other half is for those that come during the fold."""
    head, live = Journal(versions.state, versions.collection).head(), versions.live()
    return live is not None and head.load_since(live.manifest.position) >= 0.5
