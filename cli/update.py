"""Commands that take in a commit or new messages between builds."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from cli.common import collection_option, json_option, show, versions_of
from cli.options import REPO, TIMED, URL_TEMPLATE, source_of, with_options
from core.changes import Change
from core.index.names import scope_tag
from core.rows.columns import listed
from core.settings import Settings, load_settings
from engine.stores.authors import AuthorStore
from engine.stores.erasures import read_erasures
from engine.stores.journal import Journal
from engine.stores.ledgers import known_changes
from engine.stores.versions import Versions

if TYPE_CHECKING:
    from indexer.updates.inventory import Inventory

_paths = click.argument("paths", metavar="PATH...", nargs=-1, required=True)
_scope = click.option("--scope", multiple=True, help="As for `foretype index`.")


@click.group()
def update() -> None:
    """Take in what is new, without a build. It holds on every node within seconds."""


@update.command()
@with_options([_paths, collection_option, json_option, _scope, REPO, URL_TEMPLATE])
def code(collection: str, **flags: Any) -> None:
    """Bring some repositories up to date, or add them. The others are not read."""
    from indexer.tally import Tally
    from indexer.updates.code import code_changes

    source, tally = source_of("code", flags), Tally()
    with updating(load_settings(), collection) as (versions, inventory):
        versions.require_state()
        changes = store(versions, inventory, code_changes(inventory, source, tally))
    removed = sum(not change.names for change in changes)
    counts = {"read": tally.read, "changed": len(changes) - removed, "removed": removed}
    show("{read:,} files read, {changed:,} changed or new, {removed:,} removed.".format_map(counts), counts)


@update.command()
@with_options([_paths, collection_option, json_option, _scope, *TIMED])
def messages(collection: str, **flags: Any) -> None:
    """Add new messages. The old ones are not read."""
    from indexer.context import Reading
    from indexer.formats import inputs
    from indexer.updates.messages import message_changes
    from indexer.updates.withdrawals import forget_rare, withdrawals_in
    from indexer.workspace import open_workspace

    settings, source = load_settings(), source_of("messages", flags)
    inputs.check(source.paths)
    with (
        updating(settings, collection) as (versions, inventory),
        open_workspace(settings, versions) as workspace,
    ):
        versions.require_state()
        known = known_changes(versions.engine, collection, versions.get(), read_erasures(versions.engine))
        reading = Reading(workspace, ledger=known.ledger)
        authors = (author_store := AuthorStore(versions.state, collection)).read()
        # These go first, and the new messages add to what they leave.
        if withdrawals := withdrawals_in(reading, inventory, source):
            forget_rare(authors.rare, withdrawals)
            author_store.write(authors)
            store(versions, inventory, withdrawals)
            inventory = _inventory(settings, versions)
        changes = store(versions, inventory, message_changes(reading, inventory, authors.rare))
        author_store.write(authors)
    closed = [change.facets[0].partition(":")[2] for change in withdrawals if change.subject == "channel"]
    lines = reading.tally.lines()
    if closed:
        lines.append(f"Channels that are now private: {listed(closed)}.")
    if retracted := len(withdrawals) - len(closed):
        lines.append(f"Messages that were edited or deleted: {retracted:,}.")
    if unknown := sum(
        change.subject == "message" and change.author == scope_tag("") for change in withdrawals
    ):
        lines.append(f"Of those, {unknown:,} name no author, so their phrases go only with the next build.")
    lines.append(f"Entries that are new or changed: {len(changes):,}.")
    show("\n".join(lines), {"read": reading.tally.read, "changed": len(changes)})


@contextmanager
def updating(settings: Settings, collection: str) -> Iterator[tuple[Versions, "Inventory"]]:
    """Updates take turns, since each starts from what the one before left."""
    with versions_of(settings, collection) as versions, AuthorStore(versions.state, collection).lock():
        yield versions, _inventory(settings, versions)


def _inventory(settings: Settings, versions: Versions) -> "Inventory":
    from app.live.inspection import open_version
    from indexer.updates.inventory import Inventory

    return Inventory(open_version(settings, versions, versions.get()).overlays)


def store(versions: Versions, inventory: "Inventory", changes: Iterable[Change]) -> list[Change]:
    Journal(versions.state, versions.collection).append_all(
        found := list(changes), inventory.manifest.position
    )
    return found
