from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from cli.common import collection_option, print_table, versions_of
from core.lists import read_list
from core.settings import load_settings
from engine.stores.rules import RuleBook

texts_argument = click.argument("texts", metavar="[TEXT]...", nargs=-1)
exact_option = click.option("--exact", is_flag=True, help="One whole suggestion, not all that hold the text.")
file_option = click.option("--file", type=click.Path(dir_okay=False, path_type=Path), help="One text a line.")


@contextmanager
def _book(collection: str) -> Iterator[RuleBook]:
    with versions_of(load_settings(), collection) as versions:
        if not versions.live():  # A mistyped name would otherwise block nothing, silently.
            click.echo(f"Note: the collection {collection} has no live version yet.", err=True)
        yield RuleBook(versions.state, collection)


@click.command()
@texts_argument
@exact_option
@file_option
@click.option("--list", "listing", is_flag=True, help="List the blocks. The same as giving no text.")
@collection_option
def block(texts: tuple[str, ...], exact: bool, file: Path | None, listing: bool, collection: str) -> None:
    """Never suggest anything that holds a word or phrase. Quote a phrase."""
    with _book(collection) as book:
        if texts or file:
            added = book.block([*texts, *(read_list(file) if file else [])], exact=exact)
            click.echo(f"Blocks added: {added:,}. They hold on every node within 5 s.")
        if listing or not (texts or file):
            rules = book.read()
            rows = [[text, "anywhere"] for text in rules.blocks] + [[text, "exact"] for text in rules.exact]
            print_table(["blocked", "where"], rows)


@click.command()
@texts_argument
@exact_option
@file_option
@collection_option
def unblock(texts: tuple[str, ...], exact: bool, file: Path | None, collection: str) -> None:
    """Lift blocks. What a build has left out since comes back with the next one."""
    with _book(collection) as book:
        if not (lifted := book.unblock([*texts, *(read_list(file) if file else [])], exact=exact)):
            raise click.ClickException(
                "The engine has no such block; `foretype block` lists them. If it lost one, nodes now lift it too."
            )
    click.echo(f"Blocks lifted: {lifted:,}.")


@click.command()
@click.argument("prefix", required=False)
@click.argument("text", required=False)
@collection_option
def pin(prefix: str | None, text: str | None, collection: str) -> None:
    """Put TEXT first for everyone who types PREFIX. With no arguments, list the pins."""
    if prefix is not None and text is None:
        raise click.UsageError("Give the text to pin after the prefix.")
    with _book(collection) as book:
        if prefix is not None and text is not None:
            book.pin(prefix, text)
        print_table(["prefix", "pinned"], [[one.prefix, one.text] for one in book.read().pins])


@click.command()
@click.argument("prefix")
@click.argument("text", required=False)
@collection_option
def unpin(prefix: str, text: str | None, collection: str) -> None:
    """Remove the pin of TEXT for PREFIX, or all the pins for PREFIX."""
    with _book(collection) as book:
        if not (removed := book.unpin(prefix, text)):
            raise click.ClickException("There is no such pin. `foretype pin` lists them.")
    click.echo(f"Pins removed: {removed:,}.")


@click.command()
@collection_option
def recover(collection: str) -> None:
    """Put back the blocks and pins that this node remembers, and the engine has lost."""
    from app.live.snapshot import Snapshot

    with versions_of(load_settings(), collection) as versions:
        if not (known := Snapshot(versions.engine).read().get(collection)):
            raise click.ClickException(
                f"No node with this home has served {collection}. Run this on one that has."
            )
        book = RuleBook(versions.state, collection)
        added = book.add(book.revision().lost(known.rules, known.changed))
    click.echo(f"Blocks and pins put back: {added:,}.")


COMMANDS = (block, unblock, pin, unpin, recover)
