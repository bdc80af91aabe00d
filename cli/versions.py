import click

from cli.common import collection_option, json_option, print_table, show, versions_of, wants_json
from core.errors import ForetypeError
from core.index.diff import compare
from core.index.segment import entries_in
from core.settings import Settings, load_settings
from engine.refusals import BlockedError
from engine.stores.version import Version
from engine.stores.versions import Versions

SHOWN_CHANGES = 20

force_option = click.option(
    "--force", is_flag=True, help="Go ahead even if more people would see private rows."
)


@click.command("versions")
@click.option("--diff", nargs=2, metavar="A B", help="Show what entered, left and moved from version A to B.")
@json_option
@collection_option
def list_versions(collection: str, diff: tuple[str, str] | None) -> None:
    """List the versions of a collection, oldest first."""
    settings = load_settings()
    with versions_of(settings, collection, may_be_new=True) as versions:
        if diff:
            _print_diff(settings, versions, diff)
            return
        found, history = versions.all(), versions.history()
    if wants_json():
        fields = {"created", "entries", "sources", "checks", "format", "fold_version"}
        listing = [
            {"version": one.name, "state": one.state(history), **one.manifest.model_dump(include=fields)}
            for one in found
        ]
        show("", listing)
        return
    if not found:
        click.echo(f"{collection} has no versions. Build one with `foretype index`.")
        return
    rows = []
    for version in found:
        failed = "; ".join(check.detail for check in version.manifest.checks if not check.passed)
        sources = ", ".join(version.manifest.sources)
        rows.append([version.name, version.state(history), f"{version.manifest.entries:,}", sources, failed])
    print_table(["version", "state", "entries", "sources", "failed checks"], rows)
    if not all(
        one.manifest.is_current or one.manifest.is_newer or one.name in history.superseded for one in found
    ):
        click.echo("Some have an earlier format. `foretype upgrade` rewrites them.", err=True)
    if history.held:
        click.echo(
            "Since the rollback, `foretype index` stages its builds. `foretype promote` ends that.", err=True
        )


def _print_diff(settings: Settings, versions: Versions, names: tuple[str, str]) -> None:
    from app.live.inspection import open_version

    before, after = (open_version(settings, versions, versions.get(name)).reader.public for name in names)
    kinds = compare(entries_in(before), entries_in(after))
    if wants_json():
        fields = ("text", "was", "now")
        show(
            "", {kind: [dict(zip(fields, one, strict=True)) for one in some] for kind, some in kinds.items()}
        )
        return
    for kind, changes in kinds.items():
        click.echo(f"{len(changes):,} {kind}")
        for text, was, now in changes[:SHOWN_CHANGES]:
            click.echo(f"  {was or '-':>6} -> {now or '-':<6} {text}")


@click.command()
@click.argument("version")
@collection_option
@force_option
def promote(version: str, collection: str, force: bool) -> None:
    """Make VERSION the live one."""
    with versions_of(load_settings(), collection) as versions:
        live = versions.promote(version, force=force)
    click.echo(f"{live.name} is live.")
    if failed := [check.detail for check in live.manifest.checks if not check.passed]:
        click.echo(f"The gate had refused it: {'; '.join(failed)}.", err=True)
    _warn_unless_current(live)


@click.command()
@collection_option
@force_option
def rollback(collection: str, force: bool) -> None:
    """Go back to the version that was live before."""
    with versions_of(load_settings(), collection) as versions:
        live = versions.rollback(force=force)
    click.echo(f"{live.name} is live again.")
    _warn_unless_current(live)


def _warn_unless_current(version: Version) -> None:
    try:
        version.manifest.require_current("It")
    except ForetypeError as error:
        click.echo(f"Nodes of this release cannot follow yet. {error}", err=True)


@click.command()
@collection_option
@json_option
def prune(collection: str) -> None:
    """Delete old and staged versions.

    The last 3 that were live stay, and so does any that was replaced within the grace period.
    """
    settings = load_settings()
    with versions_of(settings, collection) as versions:
        try:
            with versions.build_lock():
                deleted = versions.prune(settings.grace_seconds)
        except (
            BlockedError
        ):  # Nobody holds the lock, and while the engine takes no writes, nobody can take it.
            deleted = versions.delete_unneeded(versions.history(), settings.grace_seconds)
    show("\n".join(f"Deleted {name}" for name in deleted) or "Nothing to delete.", {"deleted": deleted})


COMMANDS = (list_versions, promote, rollback, prune)
