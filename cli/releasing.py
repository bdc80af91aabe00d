"""What the commands that make a version share: the flags for going live, and the report of how it went."""

from collections.abc import Callable, Collection, Iterable
from functools import cache
from pathlib import Path

import click

from cli.common import json_option, show
from cli.options import Option
from core.errors import RefusedError
from core.index.manifest import CHECKS
from core.settings import Settings
from engine.stores.version import Version
from engine.stores.versions import Versions

RELEASE: list[Option] = [
    click.option("--force", is_flag=True, help="Go live even if the gate refuses."),
    click.option(
        "--override",
        multiple=True,
        type=click.Choice([check.replace(" ", "-") for check in CHECKS]),
        help="Go live even if this one check fails. Repeat it for more.",
    ),
    click.option("--no-promote", is_flag=True, help="Stage the version, for `foretype promote`."),
    json_option,
]
HELD = 4  # the exit code if a version was meant to go live, and waits for the operator instead
_OUTCOMES = {
    "live": "is live",
    "staged": "is staged",
    "held": "is staged, and after the rollback none goes live until you promote one",
    "experiment": "is staged, since an experiment is running. Promoting it would end that",
    "overtaken": "is staged, since a rollback or promotion happened meanwhile",
}


def overridden(force: bool, override: Iterable[str]) -> Collection[str]:
    return CHECKS if force else [name.replace("-", " ") for name in override]


def suggester(
    settings: Settings, versions: Versions, version: Version, folder: Path
) -> Callable[[str], list[str]]:
    """How the gate's probes ask a version. It is opened only if there is a probe."""
    from app.live.inspection import open_version, suggested_texts

    opened = cache(lambda: open_version(settings, versions, version, folder))
    return lambda typed: suggested_texts(opened(), typed)


def report(collection: str, version: Version, outcome: str, aside: str = "") -> int:
    """Return the exit code, or raise if the gate refused. `aside` follows the version's name."""
    about = {"entries": version.manifest.entries, **version.manifest.model_dump(include={"checks"})}
    show("", {"collection": collection, "version": version.name, "state": outcome, **about})
    failed = [check for check in version.manifest.checks if not check.passed]
    reasons = [f"  {check.name}: {check.detail}" for check in failed]
    if outcome == "refused":
        force = " --force" if any(check.name == "visibility" for check in failed) else ""
        lines = [
            f"The gate refused version {version.name}, so it is not live.",
            *reasons,
            f"Inspect it: foretype suggest -c {collection} --version {version.name} TEXT",
            f"If it is right: foretype promote -c {collection} {version.name}{force}",
            f"Or run this again with {' '.join('--override ' + one.name.replace(' ', '-') for one in failed)}",
        ]
        raise RefusedError("\n".join(lines))
    if failed:
        show("\n".join(["Forced past:", *reasons]))
    show(f"Version {version.name} of {collection}{aside} {_OUTCOMES[outcome]}.")
    return 0 if outcome in ("live", "staged") else HELD


def report_rewritten(collection: str, old: Version, new: Version) -> None:
    entries = new.manifest.entries
    show(
        f"Version {old.name} of {collection} is now {new.name}, with {entries:,} entries.",
        {"collection": collection, "version": new.name, "replaces": old.name, "entries": entries},
    )
