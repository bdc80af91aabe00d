"""Any version as the service would serve it, for the commands that ask one."""

from pathlib import Path

from app.backend import Backend
from app.fallback.context import RequestContext
from app.live import loading
from app.live.collection import Collection
from app.live.snapshot import Snapshot
from core.settings import Settings
from engine.refusals import EngineError
from engine.stores.journal import Journal
from engine.stores.rules import RuleBook
from engine.stores.version import Version
from engine.stores.versions import Versions
from suggest.overlays import Overlays
from suggest.query import Query


def open_version(
    settings: Settings,
    versions: Versions,
    version: Version,
    folder: Path | None = None,
    *,
    bare: bool = False,
) -> Collection:
    """Its files are looked for in `folder`, or else among the home's copies, and downloaded if need be.

    A `bare` one has no changes or rules, and is quick to open.
    """
    if not folder:
        # On a machine with no node, nothing else would ever remove the copies.
        in_use = {one.index for one in Snapshot(versions.engine).read().values()}
        loading.remove_old_copies(settings, {version.index, *in_use})
        folder = settings.folder("versions", version.index)
    reader = loading.load(folder, versions.engine, version.index, version.manifest)
    # The engine may be cold.
    patient = settings.model_copy(update={"deadline_seconds": 30, "redis_url": None})
    served = Collection(
        Backend(patient, versions.engine), versions.collection, version.index, Overlays(reader)
    )
    if bare:
        return served
    state, journal = versions.state, Journal(versions.state, versions.collection)
    head = journal.head(since := version.manifest.position)
    changes = served.overlays.changes.plus(journal.waiting(since, head), head)
    return served.with_overlays(RuleBook(state, versions.collection).read(), (), changes, state.now())


def suggested_texts(served: Collection, typed: str) -> list[str]:
    """What a user with no token would see."""
    context = RequestContext()
    suggestions = served.answer(Query(typed), context)
    if context.degraded:
        raise EngineError("The engine stopped answering, so the lists would be wrong.")
    return [one.entry.text for one in suggestions]
