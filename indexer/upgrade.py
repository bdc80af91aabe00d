"""Rewriting versions of an earlier format, from what the engine holds."""

import re
from collections.abc import Iterator

from core.index.manifest import FORMAT
from core.settings import Settings
from core.text.folding import FOLD_VERSION
from engine.stores.version import Version
from engine.stores.versions import Versions
from indexer.fold import refold
from indexer.progress import Steps


def upgrade(settings: Settings, versions: Versions, steps: Steps) -> Iterator[tuple[Version, Version]]:
    """Yield each old version with its replacement, the live one first. If it is interrupted, run it again."""
    with versions.build_lock():
        done = versions.history().superseded
        outdated = [
            version
            for version in versions.all()
            if version.manifest.finished and not version.manifest.is_current and version.name not in done
        ]
        for old in sorted(outdated, key=lambda version: (version.manifest.is_newer, not version.live)):
            if old.manifest.is_newer:
                old.manifest.require_current(old.index)
            yield old, refold(settings, versions, old, steps, upgraded_name(old.name))


def upgraded_name(name: str) -> str:
    """The old name, with the present format and fold version at its end."""
    return f"{re.sub(r'-v[0-9]+_[0-9]+$', '', name)}-v{FORMAT}_{FOLD_VERSION}"
