"""Whether a checked version goes live."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from core.settings import CollectionSettings
from engine.stores.version import Version
from engine.stores.versions import Versions
from indexer.gate import VISIBILITY, Suggest

# `held` waits since an earlier rollback. `overtaken` waits since the alias moved during this very build.
Outcome = Literal["live", "staged", "held", "experiment", "overtaken", "refused"]


class Plan(NamedTuple):
    """What the operator asked of a build or a restore."""

    collection: CollectionSettings
    # How the gate asks a version what a user would see. The folder is for the version's files.
    suggester: Callable[[Version, Path], Suggest]
    force: bool = False
    promote: bool = True
    unattended: bool = False  # then it promotes nothing after a rollback, until the operator does
    repeating: bool = False  # then `force` is no word on this one version, and cannot widen visibility

    def refuses(self, version: Version) -> bool:
        failed = {check.name for check in version.manifest.checks if not check.passed}
        return bool(failed) and (not self.force or (self.repeating and VISIBILITY in failed))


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
