"""Loading an export as a version, which then passes the same gate as a build."""

from dataclasses import replace
from typing import NamedTuple

import msgspec

from core.changes import Change, newest
from core.index.manifest import Manifest
from core.settings import CollectionSettings, Settings
from engine import bulk, finishing
from engine.scroll import scroll
from engine.stores.journal import Journal
from engine.stores.rules import RuleBook
from engine.stores.version import Version
from engine.stores.versions import Versions
from indexer.changes import standing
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
        version = _restored(Rewriter(versions, workspace, plan.collection, steps), export, name, live)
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


def _restored(rewriter: Rewriter, export: Export, name: str, live: Version | None) -> Version:
    """The export's version, with its own changes and those of the collection that it goes to."""
    versions, workspace = rewriter.versions, rewriter.workspace
    head = Journal(versions.state, versions.collection).head(live.manifest.position if live else None)
    own: dict[str, Change] = {}
    if found := versions.find(name):
        version = found
        for (
            _
        ) in export.documents:  # The engine has it already, but the rest counts only if the checksum holds.
            continue
    else:
        own = standing(versions, live, head, workspace) if live else {}
        export.manifest.position = head
        if export.manifest.is_current:
            version = _load(versions, export, rewriter.layout)
        else:
            rows = stored_rows(export.manifest, (document for _, document in export.documents))
            later, earlier = _by_age(own, export.manifest)
            return rewriter.rewrite(export.manifest, rows, head, later, earlier, name)
    if not (own or export.changes):
        return version

    later, earlier = _by_age(own, version.manifest)
    exported = [*standing(versions, version, head, workspace).values(), *export.changes]
    later = newest([*exported, *later.values(), *(own[one.id] for one in exported if one.id in own)])
    rows = stored_rows(version.manifest, scroll(versions.engine, version.index))
    try:
        return rewriter.rewrite(version.manifest, rows, head, later, earlier)
    finally:
        if not found:
            versions.delete(version)


def _by_age(changes: dict[str, Change], manifest: Manifest) -> tuple[dict[str, Change], dict[str, Change]]:
    """Those made after the version's sources were read, and those made before."""
    read_at = manifest.read_at or manifest.created.timestamp()
    later = {row_id: change for row_id, change in changes.items() if change.at > read_at}
    return later, {row_id: change for row_id, change in changes.items() if row_id not in later}


def _load(versions: Versions, export: Export, layout: CollectionSettings) -> Version:
    engine, manifest = versions.engine, export.manifest
    with versions.drafting(
        layout.shards or finishing.shards_for(manifest.documents), export.version
    ) as draft:
        actions = (bulk.action(key, msgspec.json.encode(document)) for key, document in export.documents)
        bulk.load(engine, draft.index, actions)
        if (found := finishing.count(engine, draft.index)) != manifest.documents:
            raise ValueError(f"expected {manifest.documents:,} documents, found {found:,}")
        finishing.merge(engine, draft.index, manifest)
        finishing.replicate(engine, draft.index, layout.replicas)
        finishing.warm(engine, draft.index)
    return replace(draft, manifest=manifest)
