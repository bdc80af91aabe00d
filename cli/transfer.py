import click

from cli.common import collection_option, versions_of
from core.settings import load_settings


@click.command()
@click.argument("file")
@collection_option
@click.option("--version", metavar="VERSION", help="Export this version instead of the live one.")
def export(file: str, collection: str, version: str | None) -> None:
    """Write a version, with the blocks and pins, to FILE: a path, or a URL like s3://bucket/key."""
    from indexer import transfer

    with versions_of(load_settings(), collection) as versions:
        chosen = versions.get(version)
        transfer.export(versions, chosen, file)
    click.echo(f"Exported version {chosen.name} of {collection}, with {chosen.manifest.entries:,} entries.")


@click.command()
@click.argument("file")
@collection_option
@click.option("--no-promote", is_flag=True, help="Stage the version, for `foretype promote`.")
def restore(file: str, collection: str, no_promote: bool) -> None:
    """Load an export and make it live. Its blocks and pins are added to those in place."""
    from indexer import transfer

    settings = load_settings()
    with versions_of(settings, collection) as versions:
        name = transfer.restore(versions, settings.collection(collection), file)
        if not no_promote:
            versions.promote(name)
    click.echo(f"Version {name} of {collection} is {'staged' if no_promote else 'live'}.")


COMMANDS = (export, restore)
