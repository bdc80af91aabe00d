"""One build: read, merge, write a new version, check it, and move the alias.

The live version is untouched until the last step. A build that fails deletes what it made, and
the next build deletes what a killed one left.
"""

from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from core.errors import ForetypeError
from core.index.manifest import Manifest
from core.rows.synonyms import Synonyms
from core.settings import CollectionSettings, LiveOptions, Settings
from engine.stores.authors import AuthorStore
from engine.stores.rules import RuleBook
from engine.stores.version import Version
from engine.stores.versions import Versions
from indexer.changes import live_changes
from indexer.gate import Gate
from indexer.merge import merge
from indexer.progress import Steps, counted
from indexer.reading import BLOCKED, read_rows, without_blocked
from indexer.release import Outcome, Plan, release
from indexer.rows import Tally
from indexer.workspace import open_workspace
from indexer.write import written_version


class Built(NamedTuple):
    """A finished build, whether or not it went live."""

    version: Version
    tally: Tally
    state: Outcome


def build(settings: Settings, versions: Versions, plan: Plan, steps: Steps) -> Built:
    tally, book = Tally(), RuleBook(versions.state, versions.collection)
    synonyms = Synonyms.read(plan.collection.synonyms)
    with versions.build_lock() as lock, open_workspace(settings, versions) as workspace:
        live, read_at = versions.last_live(), versions.state.now()
        changes = live_changes(versions, workspace)
        tally.unread_puts = {
            row_id: change
            for row_id, change in changes.all().items()
            if change.names and not change.is_derived
        }
        tally.erased = AuthorStore(versions.state, versions.collection).read().erased
        with steps.step("Reading and merging") as advance:
            tally.rules = book.read()
            rows = without_blocked(read_rows(workspace, plan.collection, tally), tally)
            total = merge(
                workspace,
                counted(rows, advance),
                synonyms,
                tally,
                has_catalogue=plan.collection.has_catalogue,
            )
        if not total:
            raise ForetypeError("\n".join(["Nothing to suggest, so nothing was changed.", *tally.lines()]))
        created = datetime.fromtimestamp(versions.state.now(), UTC)
        manifest = Manifest(created=created, read_at=read_at, position=changes.head)
        tally.schema.synonyms = synonyms.lines
        describe(manifest, plan.collection, tally)
        puts = tally.unread_puts.values()
        with written_version(versions, workspace, manifest, plan.collection, steps, puts) as version:
            with steps.step("Checking"):
                gate = Gate(versions.engine, version, live, book.read(), versions.history().guarded)
                version.manifest.checks = [
                    *gate.checks(plan.collection.probes, plan.suggester(version, workspace.folder)),
                    *gate.blocks(workspace),
                ]
            lock.confirm()
        state = release(versions, version, live, plan)
        versions.prune(settings.grace_seconds, keep_staged=True)
    return Built(version, tally, state)


def describe(manifest: Manifest, collection: CollectionSettings, tally: Tally) -> None:
    """Note what the build learned from its sources."""
    company = [source for source in collection.sources if source.is_company_data]
    manifest.sources = [Path(path).name for source in collection.sources for path in source.paths][:10]
    manifest.roles = tally.roles
    manifest.row_schema = tally.schema
    manifest.vouched = sorted(tally.vouched)
    manifest.withheld = tally.withheld()
    manifest.blocked_rows = tally.dropped[BLOCKED]
    manifest.only_puts_are_private = not tally.has_private_sources
    manifest.has_searches = collection.has_searches
    manifest.has_code, manifest.has_messages = (
        any(one.kind == kind for one in company) for kind in ("code", "messages")
    )
    manifest.composes_phrases = manifest.has_messages and collection.composes
    manifest.min_users = collection.min_users
    manifest.has_catalogue = collection.has_catalogue
    manifest.duplicates = tally.duplicates
    manifest.needs_token = not all(source.public for source in company)
    manifest.private_searches = bool(company or tally.has_private_entries) and not collection.public_searches
    manifest.options = LiveOptions.model_validate(collection.model_dump())
    manifest.options.trend_users = max(collection.trend_users, collection.min_users)
