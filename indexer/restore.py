"""Loading an export as a version, which then passes the same gate as a build."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

import msgspec

from core.changes import Change, newest
from core.index.manifest import Manifest
from core.settings import CollectionSettings, Settings
from engine import bulk, finishing, indices
from engine.scroll import scroll
from engine.stores.rules import RuleBook
from engine.stores.version import Version
from engine.stores.versions import Versions
from indexer.changes import VersionChanges, changes_of, live_changes
from indexer.gate import Gate
from indexer.progress import Steps
from indexer.release import Outcome, Plan, release
from indexer.rewrite import Rewriter
from indexer.stored_rows import stored_rows
from indexer.transfer import Export
from indexer.upgrade import upgraded_name
from indexer.workspace import open_workspace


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
        live = versions.last_live()
        version = _restored(Rewriter(versions, workspace, plan.collection, steps), export, name)
        gate = Gate(versions.engine, version, live, book.read(), versions.history().guarded)
        version.manifest.checks = list(
            gate.checks(plan.collection.probes, plan.suggester(version, workspace.folder))
        )
        versions.save(version)
        # The rules go first, so that the version is never live without them.
        if with_rules and not plan.refuses(version):
            book.add(export.rules)
        elif not live:
            book.add(export.rules.without({key for key, _ in book.revision().lifted}))
        state = release(versions, version, live, plan)
    return Restored(version, state, len(export.rules.without(book.read().rule_keys())))


def _restored(rewriter: Rewriter, export: Export, name: str) -> Version:
    """The export's version, with its own changes and those of the collection that it goes to."""
    versions, manifest = rewriter.versions, export.manifest
    if found := versions.find(name):
        # The engine has them, but the rest counts only if the checksum holds.
        deque(export.documents, maxlen=0)
        return _with_changes(rewriter, found, export, {}) if export.changes else found

    own = live_changes(versions, rewriter.workspace)
    manifest.position = own.head
    if not manifest.is_current:  # Then it has no changes.
        rows = stored_rows(manifest, (document for _, document in export.documents))
        later = {change.id: change for change in _later_than(manifest, own.all())}
        return rewriter.rewrite(manifest, rows, VersionChanges({}, later, own.head), own.all().values(), name)
    loaded = _load(versions, export, rewriter.layout)
    if not (own.all() or export.changes):
        return loaded
    try:
        return _with_changes(rewriter, loaded, export, own.all())
    finally:
        versions.delete(loaded)


def _with_changes(rewriter: Rewriter, version: Version, export: Export, own: dict[str, Change]) -> Version:
    """`own` are the collection's. Where both sides changed an id, the newest word holds."""
    folded, waiting, head = changes_of(rewriter.versions, version, rewriter.workspace)
    rivals = [own[change.id] for change in (*folded.values(), *export.changes) if change.id in own]
    later = newest([*waiting.values(), *export.changes, *rivals, *_later_than(version.manifest, own)])
    rows = stored_rows(version.manifest, scroll(rewriter.versions.engine, version.index))
    return rewriter.rewrite(version.manifest, rows, VersionChanges(folded, later, head), own.values())


def _later_than(manifest: Manifest, changes: dict[str, Change]) -> list[Change]:
    """Those that were made after the version's sources were read."""
    return [change for change in changes.values() if change.at > manifest.sources_read_at]


def _load(versions: Versions, export: Export, layout: CollectionSettings) -> Version:
    engine, manifest = versions.engine, export.manifest
    with versions.drafting(
        layout.shards or finishing.shards_for(manifest.documents), export.version, layout.replicas
    ) as draft:
        actions = (bulk.action(key, msgspec.json.encode(document)) for key, document in export.documents)
        bulk.load(engine, draft.index, actions)
        if (found := finishing.count(engine, draft.index)) != manifest.documents:
            raise ValueError(f"expected {manifest.documents:,} documents, found {found:,}")
        finishing.merge(engine, draft.index, manifest)
        indices.replicate(engine, draft.index, layout.replicas)
        finishing.warm(engine, draft.index)
    return replace(draft, manifest=manifest)
