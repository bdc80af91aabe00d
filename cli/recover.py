import click

from cli.common import collection_option, versions_of
from core.changes import Change
from core.index.manifest import LEDGER
from core.ledger.file import LedgerFile
from core.settings import Settings, load_settings
from engine.stores.recovery import put_back
from engine.stores.rules import RuleBook


@click.command()
@collection_option
@click.option(
    "--accept-loss", is_flag=True, help="No node remembers the collection. Go on with what its versions hold."
)
def recover(collection: str, accept_loss: bool) -> None:
    """Put back the blocks, pins, changes and erasures that this node remembers, and the engine has lost."""
    from app.live.snapshot import Snapshot

    settings = load_settings()
    with versions_of(settings, collection, may_be_new=True) as versions:  # The engine may have lost it all.
        known = Snapshot(versions.engine).read().get(collection)
        if not (known or accept_loss):
            raise click.ClickException(
                f"No node with this home has served {collection}. Run this on one that has. If none is left, "
                "--accept-loss goes on without its blocks and pins, and the changes since its last build or fold."
            )
        book = RuleBook(versions.state, collection)
        rules = book.add(book.revision().lost(known.rules, known.changed)) if known else 0
        changes = put_back(versions, _remembered(settings, known.index) if known else [])
    click.echo(f"Blocks and pins put back: {rules:,}. Puts and deletes: {changes:,}.")


def _remembered(settings: Settings, index: str) -> list[Change]:
    from app.live.following import JournalCopy

    folder = settings.folder("versions", index)
    held = LedgerFile(folder / LEDGER).read() if (folder / LEDGER).exists() else ()
    return [*held, *(change for batch in JournalCopy(folder).read() for change in batch.changes)]
