import click

from cli.common import collection_option, print_table, versions_of
from core.diff import compare
from core.settings import Settings, load_settings
from engine.versions import Versions

SHOWN_CHANGES = 20


@click.command("versions")
@click.option("--diff", nargs=2, metavar="A B", help="Show what entered, left and moved from version A to B.")
@collection_option
def list_versions(collection: str, diff: tuple[str, str] | None) -> None:
    """List the versions of a collection, oldest first."""
    settings = load_settings()
    with versions_of(settings, collection) as versions:
        if diff:
            _print_diff(settings, versions, diff)
            return
        found, history = versions.all(), versions.history()
    if not found:
        click.echo(f"{collection} has no versions. Build one with `foretype index`.")
        return
    rows = []
    for version in found:
        failed = "; ".join(check.detail for check in version.manifest.checks if not check.passed)
        sources = ", ".join(version.manifest.sources)
        rows.append([version.name, version.state(history), f"{version.manifest.entries:,}", sources, failed])
    print_table(["version", "state", "entries", "sources", "failed checks"], rows)
    if history.held:
        click.echo(
            "Since the rollback, `foretype index` stages its builds. `foretype promote` ends that.", err=True
        )


def _print_diff(settings: Settings, versions: Versions, names: tuple[str, str]) -> None:
    from app.catalog import open_version

    before, after = (open_version(settings, versions, versions.get(name)).loaded.table for name in names)
    for kind, changes in compare(before, after).items():
        click.echo(f"{len(changes):,} {kind}")
        for text, was, now in changes[:SHOWN_CHANGES]:
            click.echo(f"  {was or '-':>6} -> {now or '-':<6} {text}")


@click.command()
@click.argument("version")
@collection_option
def promote(version: str, collection: str) -> None:
    """Make VERSION the live one."""
    with versions_of(load_settings(), collection) as versions:
        versions.promote(version)
    click.echo(f"{version} is live.")


@click.command()
@collection_option
def rollback(collection: str) -> None:
    """Go back to the version that was live before."""
    with versions_of(load_settings(), collection) as versions:
        click.echo(f"{versions.rollback()} is live again.")


@click.command()
@collection_option
def prune(collection: str) -> None:
    """Delete old and staged versions.

    The last 3 that were live stay, and so does any that was replaced within the grace period.
    """
    settings = load_settings()
    with versions_of(settings, collection) as versions, versions.build_lock():
        deleted = versions.prune(settings.grace_seconds)
    click.echo("\n".join(f"Deleted {name}" for name in deleted) or "Nothing to delete.")


COMMANDS = (list_versions, promote, rollback, prune)
