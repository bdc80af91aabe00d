import click

from cli.common import collection_option, print_table, versions_of
from core.settings import load_settings


@click.command("versions")
@collection_option
def list_versions(collection: str) -> None:
    """List the versions of a collection, oldest first."""
    with versions_of(load_settings(), collection) as versions:
        found, retired = versions.all(), versions.history().retired
    if not found:
        click.echo(f"{collection} has no versions. Build one with `foretype index`.")
        return
    rows = []
    for version in found:
        name, manifest, live = version.name, version.manifest, version.live
        state = (
            "live"
            if live
            else "retired"
            if name in retired
            else "staged"
            if manifest.finished
            else "unfinished"
        )
        rows.append([name, state, f"{manifest.entries:,}", ", ".join(manifest.sources)])
    print_table(["version", "state", "entries", "sources"], rows)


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
