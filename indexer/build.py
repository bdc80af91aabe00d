"""One build: read, merge, write a new version, check it, and move the alias.

The live version is untouched until the last step. A build that fails deletes what it made, and
the next build deletes what a killed one left.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from core.errors import ForetypeError
from core.manifest import FILES, Manifest
from core.settings import CollectionSettings, LiveOptions, Settings
from engine import bulk, files, finishing
from engine.client import Engine
from engine.rules import RuleBook
from engine.versions import Version, Versions
from indexer import outputs
from indexer.gate import Gate, Suggest
from indexer.merge import merge
from indexer.progress import Steps, counted
from indexer.reading import BLOCKED, read_rows, without_blocked
from indexer.rows import Tally
from indexer.scopes import write_scopes
from indexer.synonyms import Synonyms
from indexer.vocabulary import write_vocabulary
from indexer.workspace import Workspace, open_workspace

Outcome = Literal["live", "staged", "held", "refused"]


class Plan(NamedTuple):
    collection: CollectionSettings
    suggest: Suggest  # how the gate asks the candidate what a user would see
    force: bool = False
    promote: bool = True
    unattended: bool = False  # then it promotes nothing after a rollback, until the operator does


class Built(NamedTuple):
    version: Version
    tally: Tally
    state: Outcome


def build(settings: Settings, versions: Versions, plan: Plan, steps: Steps) -> Built:
    tally, book = Tally(), RuleBook(versions.state, versions.collection)
    synonyms = Synonyms.read(plan.collection.synonyms)
    with versions.build_lock() as lock, open_workspace(settings, versions) as workspace:
        with steps.step("Reading and merging") as advance:
            rows = without_blocked(read_rows(workspace, plan.collection, tally), book.read(), tally)
            total = merge(workspace, counted(rows, advance), synonyms, tally)
        if not total:
            raise ForetypeError("\n".join(["Nothing to suggest, so nothing was changed.", *tally.lines()]))
        documents = workspace.row("SELECT count(*) FROM entries")[0]
        with versions.drafting(plan.collection.shards or finishing.shards_for(documents)) as version:
            manifest = version.manifest
            _fill(settings, versions.engine, version, workspace, documents, steps)
            with steps.step("Replicating and warming"):
                finishing.replicate(versions.engine, version.index, plan.collection.replicas)
                finishing.warm(versions.engine, version.index)
            _describe(manifest, plan.collection, total)
            with steps.step("Checking"):
                gate = Gate(versions.engine, version, versions.live(), book.read())
                manifest.checks = list(
                    gate.checks(workspace, tally.dropped[BLOCKED], plan.collection.probes, plan.suggest)
                )
            lock.confirm()
            versions.save(version)
        state = _release(versions, version, plan)
        versions.prune(settings.grace_seconds, keep_staged=True)
    return Built(version, tally, state)


def _describe(manifest: Manifest, collection: CollectionSettings, entries: int) -> None:
    company = [source for source in collection.sources if source.is_company_data]
    manifest.sources = [Path(path).name for source in collection.sources for path in source.paths][:10]
    manifest.entries, manifest.finished = entries, True
    manifest.needs_token = not all(source.public for source in company)
    manifest.private_searches = bool(company or manifest.private.entries) and not collection.public_searches
    manifest.options = LiveOptions.model_validate(collection.model_dump())
    manifest.options.trend_users = max(collection.trend_users, collection.min_users)


def _release(versions: Versions, version: Version, plan: Plan) -> Outcome:
    if not (plan.force or all(check.passed for check in version.manifest.checks)):
        return "refused"
    if not plan.promote:
        return "staged"
    return "live" if versions.promote(version.name, unless_held=plan.unattended) else "held"


def _fill(
    settings: Settings, engine: Engine, version: Version, workspace: Workspace, documents: int, steps: Steps
) -> None:
    index, manifest, folder = version.index, version.manifest, workspace.folder
    with steps.step("Loading the engine", documents) as advance:
        bulk.load(engine, index, outputs.documents(workspace, documents), advance)
    # The engine does this on one core, which leaves another for us.
    refreshing = _in_background(partial(finishing.refresh, engine, index))
    with steps.step("Writing the prefix table"):
        manifest.public = outputs.table(workspace, folder / "table", settings.table_budget, private=False)
        manifest.private = outputs.table(workspace, folder / "private", settings.table_budget, private=True)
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
