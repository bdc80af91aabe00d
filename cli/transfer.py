from functools import partial

import click
from rich.console import Console

from cli.common import collection_option, show, versions_of
from cli.options import with_options
from cli.releasing import RELEASE, overridden, report, suggester
from core.settings import checked_name, load_settings


@click.command()
@click.argument("file")
@collection_option
@click.option("--version", metavar="VERSION", help="Export this version instead of the live one.")
def export(file: str, collection: str, version: str | None) -> None:
    """Write a version, with its changes, blocks and pins, to FILE: a path, or a URL like s3://bucket/key."""
    from indexer import transfer

    with versions_of(load_settings(), collection) as versions:
        chosen = versions.get(version)
        transfer.export(versions, chosen, file)
    click.echo(f"Exported version {chosen.name} of {collection}, with {chosen.manifest.entries:,} entries.")


@click.command()
@click.argument("file")
@click.option("-c", "--collection", type=checked_name, metavar="NAME", help="[default: the one it came from]")
@click.option("--rules", is_flag=True, help="Add its blocks and pins, even if the collection is not new.")
@with_options(RELEASE)
def restore(
    file: str, collection: str | None, rules: bool, force: bool, override: tuple[str, ...], no_promote: bool
) -> None:
    """Load an export, and make it live if it passes the gate."""
    from indexer import transfer
    from indexer.progress import Steps
    from indexer.release import Plan
    from indexer.restore import restore

    settings, steps = load_settings(), Steps(Console(stderr=True))
    with transfer.opened(file) as export:
        name = collection or export.collection or "default"
        with versions_of(settings, name, may_be_new=True) as versions, steps.bars:
            plan = Plan(
                settings.collection(name),
                partial(suggester, settings, versions),
                overridden(force, override),
                not no_promote,
            )
            version, state, left_out = restore(settings, versions, export, plan, steps, with_rules=rules)
    if left_out:
        show(f"Blocks and pins in the file that were not added: {left_out:,}. --rules adds them.")
    click.get_current_context().exit(report(name, version, state))


COMMANDS = (export, restore)
