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
from core.manifest import FILES
from core.settings import CollectionSettings, Settings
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
from indexer.synonyms import Synonyms
from indexer.workspace import Workspace, open_workspace


class Plan(NamedTuple):
    collection: CollectionSettings
    suggest: Suggest  # how the gate asks the candidate what a user would see
    force: bool = False
    promote: bool = True
    unattended: bool = False  # then it promotes nothing after a rollback, until the operator does


class Built(NamedTuple):
    version: Version
    tally: Tally
    state: Literal["live", "staged", "held", "refused"]


def build(settings: Settings, versions: Versions, plan: Plan, steps: Steps) -> Built:
    tally, book = Tally(), RuleBook(versions.state, versions.collection)
    synonyms = Synonyms.read(plan.collection.synonyms)
    with versions.build_lock() as lock, open_workspace(settings, versions.engine) as workspace:
        with steps.step("Reading and merging") as advance:
            rows = without_blocked(read_rows(workspace, plan.collection, tally), book.read(), tally)
            total = merge(workspace, counted(rows, advance), synonyms, tally)
        if not total:
            raise ForetypeError("\n".join(["Nothing to suggest, so nothing was changed.", *tally.lines()]))
        with versions.drafting() as version:
            manifest = version.manifest
            manifest.sources = [
                Path(path).name for source in plan.collection.sources for path in source.paths
            ][:10]
            manifest.entries = total
            company = [source for source in plan.collection.sources if source.is_company_data]
            manifest.company_data, manifest.needs_token = (
                bool(company),
                any(not one.public for one in company),
            )
            _fill(settings, versions.engine, version, workspace, steps)
            manifest.finished = True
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


def _release(
    versions: Versions, version: Version, plan: Plan
) -> Literal["live", "staged", "held", "refused"]:
    if not (plan.force or all(check.passed for check in version.manifest.checks)):
        return "refused"
    if not plan.promote:
        return "staged"
    return "live" if versions.promote(version.name, unless_held=plan.unattended) else "held"


def _fill(settings: Settings, engine: Engine, version: Version, workspace: Workspace, steps: Steps) -> None:
    index, manifest, folder = version.index, version.manifest, workspace.folder
    documents = workspace.row("SELECT count(*) FROM entries")[0]
    with steps.step("Loading the engine", documents) as advance:
        bulk.load(engine, index, outputs.documents(workspace, documents), advance)
    # The engine merges on one core, which leaves another for us.
    merging = _in_background(partial(finishing.merge, engine, index))
    with steps.step("Writing the prefix table"):
        manifest.public = outputs.table(workspace, folder / "table", settings.table_budget, private=False)
        manifest.private = outputs.table(workspace, folder / "private", settings.table_budget, private=True)
        manifest.locales = outputs.locales(workspace)
    with steps.step("Writing the vocabulary"):
        manifest.top_word = outputs.spelling(workspace, folder / "vocabulary")
    with steps.step("Merging segments"):
        merging.result()
    with steps.step("Storing and warming"):
        manifest.files = {name: files.upload(engine, index, folder / name) for name in FILES}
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
