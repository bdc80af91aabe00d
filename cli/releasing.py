"""What the commands that make a version share: the flags for going live, and the report of how it went."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import click

from cli.options import Option
from core.errors import ForetypeError
from core.settings import Settings
from engine.stores.version import Version
from engine.stores.versions import Versions

RELEASE: list[Option] = [
    click.option("--force", is_flag=True, help="Go live even if the gate refuses."),
    click.option("--no-promote", is_flag=True, help="Stage the version, for `foretype promote`."),
]
_OUTCOMES = {
    "live": "is live",
    "staged": "is staged",
    "held": "is staged, and after the rollback none goes live until you promote one",
    "experiment": "is staged, and none goes live by itself while the experiment runs",
    "overtaken": "is staged, since a rollback or promotion happened meanwhile",
}


def suggester(
    settings: Settings, versions: Versions, version: Version, folder: Path
) -> Callable[[str], list[str]]:
    """How the gate's probes ask a version. It is opened only if there is a probe."""
    from app.live.inspection import open_version, suggested_texts

    opened = cache(lambda: open_version(settings, versions, version, folder))
    return lambda typed: suggested_texts(opened(), typed)


def report(collection: str, version: Version, outcome: str, aside: str = "") -> None:
    """Raises if the gate refused. `aside` follows the version's name."""
    failed = [check for check in version.manifest.checks if not check.passed]
    reasons = [f"  {check.name}: {check.detail}" for check in failed]
    if outcome == "refused":
        force = " --force" if any(check.name == "visibility" for check in failed) else ""
        lines = [
            f"The gate refused version {version.name}, so it is not live.",
            *reasons,
            f"Inspect it: foretype suggest -c {collection} --version {version.name} TEXT",
            f"If it is right: foretype promote -c {collection} {version.name}{force}",
        ]
        raise ForetypeError("\n".join(lines))
    if failed:
        click.echo("\n".join(["Forced past:", *reasons]))
    click.echo(f"Version {version.name} of {collection}{aside} {_OUTCOMES[outcome]}.")
