"""Loading an export as a version, which then passes the same gate as a build."""

from collections import deque
from typing import NamedTuple

from core.changes import Change
from core.ledger.ledger import Held
from core.settings import Settings
from engine.stores.erasures import add_erasures
from engine.stores.ledgers import Known, known_changes
from engine.stores.rules import RuleBook
from engine.stores.version import Version
from engine.stores.versions import Versions
from indexer import transfer
from indexer.erase import with_their_ids
from indexer.progress import Steps
from indexer.release import Outcome, Plan, check, release
from indexer.rewrite import erasures_for, from_version
from indexer.transfer import Export
from indexer.upgrade import upgraded_name
from indexer.workspace import open_workspace
from indexer.write import Job, written_version


class Restored(NamedTuple):
    """A finished restore, whether or not it went live."""

    version: Version
    state: Outcome
    rules_left_out: int


def restore(
    settings: Settings, versions: Versions, export: Export, plan: Plan, steps: Steps, *, with_rules: bool
) -> Restored:
    """Nothing is kept unless the whole file is sound. Its rules are added if asked, or to a new collection."""
    book = RuleBook(versions.state, versions.collection)
    name = export.version if export.manifest.is_current else upgraded_name(export.version)
    with versions.build_lock(), open_workspace(settings) as workspace:
        live, job = versions.last_live(), Job(versions, workspace, plan.collection, steps)
        if (version := versions.find(name)) and _has_all(versions, version, export):
            deque(export.rows, maxlen=0)  # The rest counts only if the checksum holds.
            check(job, version, live, plan, is_built=False)
            versions.save(version)
        else:
            known = _changes_of_both(versions, export)
            content = from_version(export.manifest, export.rows, known)
            # Caches know a version by its name, so only the very same rows may have that.
            with written_version(job, content, None if version or known.waiting else name) as version:
                check(job, version, live, plan, is_built=False)
            add_erasures(versions.state, known.ledger.wide())
        # The rules go first, so that the version is never live without them.
        if with_rules and not plan.refuses(version):
            book.add(export.rules)
        elif not live:
            book.add(export.rules.without({key for key, _ in book.revision().lifted}))
        state = release(versions, version, live, plan)
    return Restored(version, state, len(export.rules.without(book.read().rule_keys())))


def _has_all(versions: Versions, version: Version, export: Export) -> bool:
    """Whether the export's own version, which the engine still has, needs nothing but the journal."""
    engine, name = versions.engine, versions.collection
    has = Held(known_changes(engine, name, version).ledger, version.manifest)
    return not has.lacking([*export.changes, *known_changes(engine, name, versions.best_informed()).ledger])


def _changes_of_both(versions: Versions, export: Export) -> Known:
    """Those of the export, and of the collection that it goes to."""
    own = known_changes(versions.engine, versions.collection, versions.best_informed())
    export.ledger.marks |= own.ledger.marks
    changes = [*own.ledger, *export.changes, *_erasures(versions, export)]
    return Known.of(export.ledger, export.manifest, changes, own.head)


def _erasures(versions: Versions, export: Export) -> list[Change]:
    """Someone who was erased by their handle may have an id that only the export knows."""
    if new := export.ledger.lacking(erasures_for(versions.engine, export.manifest)):
        with transfer.opened(export.url) as again:
            return with_their_ids(new, again.rows)
    return []
