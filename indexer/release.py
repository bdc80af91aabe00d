"""Whether a checked version goes live."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Literal, NamedTuple

from core.settings import CollectionSettings
from engine.stores.rules import RuleBook
from engine.stores.version import Version
from engine.stores.versions import Versions
from indexer.gate import VISIBILITY, Gate, Suggest
from indexer.write import Job

# `held` waits since an earlier rollback. `overtaken` waits since the alias moved during this very build.
Outcome = Literal["live", "staged", "held", "experiment", "overtaken", "refused"]


class Plan(NamedTuple):
    """What the operator asked of a build or a restore."""

    collection: CollectionSettings
    # How the gate asks a version what a user would see. The folder is for the version's files.
    suggester: Callable[[Version, Path], Suggest]
    overridden: Collection[str] = ()  # the checks that may fail
    promote: bool = True
    unattended: bool = False  # then it promotes nothing after a rollback, until the operator does
    repeating: bool = False  # then an override is no word on this one version, and cannot widen visibility

    def refuses(self, version: Version) -> bool:
        failed = {check.name for check in version.manifest.checks if not check.passed}
        return bool(failed.difference(self.overridden)) or (self.repeating and VISIBILITY in failed)


def check(job: Job, version: Version, live: Version | None, plan: Plan, *, is_built: bool) -> None:
    """Note the gate's findings in the manifest. Only a build leaves blocked rows out."""
    versions = job.versions
    with job.steps.step("Checking"):
        rules = RuleBook(versions.state, versions.collection).read()
        gate = Gate(versions.engine, version, live, rules, versions.history().guarded)
        version.manifest.checks = [
            *gate.checks(plan.collection.probes, plan.suggester(version, job.workspace.folder)),
            *(gate.blocks(job.workspace) if is_built else ()),
        ]


def release(versions: Versions, version: Version, live: Version | None, plan: Plan) -> Outcome:
    """`live` is the version that the gate compared it with."""
    if plan.refuses(version):
        return "refused"
    if not plan.promote:
        return "staged"
    if (history := versions.history()).experiment:  # Going live would end it.
        return "experiment"
    if plan.unattended and history.held:
        return "held"
    return "live" if versions.promote_over(version, live) else "overtaken"
