"""Loading an export as a version, which then passes the same gate as a build."""

from dataclasses import replace
from typing import NamedTuple

import msgspec

from core.settings import CollectionSettings, Settings
from engine import bulk, finishing
from engine.stores.rules import RuleBook
from engine.stores.version import Version
from engine.stores.versions import Versions
from indexer.gate import Gate
from indexer.progress import Steps
from indexer.release import Outcome, Plan, release
from indexer.transfer import Export
from indexer.upgrade import rewrite, upgraded_name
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
        if version := versions.find(name):
            for _ in (
                export.documents
            ):  # The engine has it already, but the rules count only if the checksum holds.
                continue
        elif export.manifest.is_current:
            version = _load(versions, export, plan.collection)
        else:
            documents = (document for _, document in export.documents)
            version = rewrite(versions, workspace, plan.collection, steps, name, export.manifest, documents)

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
