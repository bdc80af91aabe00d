"""Commands that change entries between builds."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click
from rich.console import Console

from cli.common import collection_option, json_option, show, versions_of
from cli.options import READING, source_of, with_options
from cli.releasing import report_rewritten
from cli.update import store, updating
from core.rows.cells import BadCellError
from core.rows.columns import listed
from core.settings import Settings, load_settings
from engine.stores.journal import Journal

if TYPE_CHECKING:
    from app.live.writing import Writer


@contextmanager
def _writer(settings: Settings, collection: str) -> Iterator["Writer"]:
    from app.live.inspection import open_version
    from app.live.writing import Writer

    with versions_of(settings, collection) as versions:
        served = open_version(settings, versions, versions.get(), bare=True)
        yield Writer(Journal(versions.state, collection), served.overlays)


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@collection_option
@with_options(READING)
@json_option
def put(collection: str, **flags: Any) -> None:
    """Add or replace entries by id, from a file like the collection's own. `-` is standard input."""
    from indexer.formats import inputs
    from indexer.sources.puts import read_puts

    settings, source = load_settings(), source_of("terms", flags)
    inputs.check(source.paths)
    with _writer(settings, collection) as writer:
        changes = read_puts(settings, source, writer.rows)
        writer.store(changes)
    deleted = [change.id for change in changes if not change.names]
    puts, deletes = len(changes) - len(deleted), len(deleted)
    show(f"Rows put: {puts:,}. They hold on every node within 5 s.", {"put": puts, "deleted": deletes})
    if deletes:
        show(f"Rows deleted, since they fail the build's --where: {deletes:,}. Their ids: {listed(deleted)}.")
    if writer.rows.left_out:
        show(f"Left out: {listed(sorted(writer.rows.left_out))}.")


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1)
@click.option("--repo", metavar="NAME", help="Remove a whole repository of code instead.")
@click.option("--language", help="Only the row in this language.")
@click.option("--scope", "scopes", multiple=True, help="Only from this scope. An empty one is the public.")
@collection_option
def delete(
    ids: tuple[str, ...], repo: str | None, language: str | None, scopes: tuple[str, ...], collection: str
) -> None:
    """Remove entries by id. An entry with no id is named by its text."""
    if bool(ids) == bool(repo) or (repo and (language or scopes)):
        raise click.UsageError("Give some ids, or --repo alone.")
    if repo:
        from indexer.updates.code import removal

        with updating(load_settings(), collection) as (versions, inventory):
            store(versions, inventory, removal(inventory, repo))
        click.echo(
            f"{repo} is gone from every node within 5 s. Builds leave it out until `foretype update code` adds it."
        )
        return
    with _writer(load_settings(), collection) as writer:
        try:
            changes = [writer.deletes_of(one, language, scopes) for one in ids]
        except BadCellError as error:
            raise click.BadParameter(f"{error}", param_hint="ID") from None
        unknown = [one for one, some in zip(ids, changes, strict=True) if not writer.finds_any(some)]
        writer.store([change for some in changes for change in some])
    if found := len(ids) - len(unknown):
        click.echo(f"Ids deleted: {found:,}. They are gone from every node within 5 s.")
    if unknown:
        click.echo(f"The live version has no entry with these ids: {listed(unknown)}.", err=True)


@click.command()
@collection_option
@json_option
def fold(collection: str) -> None:
    """Fold the waiting puts and deletes into the live version. It needs no sources."""
    if not run_fold(load_settings(), collection):
        show("No changes are waiting.")


def run_fold(settings: Settings, collection: str, *, only_if_due: bool = False) -> bool:
    """Return whether there was anything to fold."""
    from indexer import fold as folding
    from indexer.progress import Steps

    steps, has_folded = Steps(Console(stderr=True)), False
    with versions_of(settings, collection) as versions:
        if only_if_due and not folding.is_due(versions):
            return False
        with steps.bars:
            for old, new in folding.fold(settings, versions, steps):
                has_folded = True
                report_rewritten(collection, old, new)
    return has_folded


COMMANDS = (put, delete, fold)
