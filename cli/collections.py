"""Commands for whole collections."""

from contextlib import closing

import click
from rich.console import Console

from cli.common import json_option, show, versions_of
from cli.releasing import report_rewritten
from core.errors import ForetypeError
from core.settings import checked_name, load_settings
from engine.connection import connect
from engine.stores import drop as dropping
from engine.stores.versions import Versions, collection_names


@click.command()
@json_option
@click.pass_context
def upgrade(context: click.Context) -> None:
    """Rewrite every collection's versions in this release's format. It needs no sources."""
    from indexer.progress import Steps
    from indexer.upgrade import upgrade

    settings, steps = load_settings(), Steps(Console(stderr=True))
    rewritten, failed = 0, False
    with closing(connect(settings)) as engine, steps.bars:
        for name in collection_names(engine):
            try:
                for old, new in upgrade(settings, Versions(engine, name), steps):
                    rewritten += 1
                    report_rewritten(name, old, new)
            except ForetypeError as error:  # The other collections need not wait for this one.
                failed = True
                click.echo(f"Error in {name}: {error}", err=True)
    if failed:
        context.exit(1)
    show(f"Versions rewritten: {rewritten:,}. All are in this release's format.")


@click.command()
@click.option("-c", "--collection", required=True, type=checked_name, metavar="NAME")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def drop(collection: str, yes: bool) -> None:
    """End a collection, and delete its versions, blocks, pins, events and copies on disk."""
    from app.live.loading import remove_copies
    from app.live.snapshot import Snapshot

    if not yes:
        click.confirm(f"Delete {collection}, with all its versions, blocks, pins and events?", abort=True)
    settings = load_settings()
    with versions_of(settings, collection, may_be_new=True) as versions:
        dropped = dropping.drop(versions)
        # Running nodes delete their own copies. This machine may have some, and no node.
        remove_copies(settings, collection)
        snapshot = Snapshot(versions.engine)
        if (served := snapshot.read()).pop(collection, None):
            snapshot.write(served)
    if any(dropped):
        click.echo(
            f"Dropped {collection}. Deleted versions: {dropped.versions:,}, blocks and pins: {dropped.rules:,}, "
            f"events: {dropped.events:,}."
        )
    else:
        click.echo(f"The engine held nothing of {collection}. Any node that still serves it will stop.")


COMMANDS = (upgrade, drop)
