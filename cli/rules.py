from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from cli.common import collection_option, json_option, show, show_table, versions_of
from core.lists import read_list
from core.rows.columns import listed
from core.settings import load_settings
from engine.stores.rules import RuleBook

texts_argument = click.argument("texts", metavar="[TEXT]...", nargs=-1)
exact_option = click.option("--exact", is_flag=True, help="One whole suggestion, not all that hold the text.")
file_option = click.option("--file", type=click.Path(dir_okay=False, path_type=Path), help="One text a line.")


@contextmanager
def book_of(collection: str) -> Iterator[RuleBook]:
    with versions_of(load_settings(), collection) as versions:
        if not versions.live():
            click.echo(f"Note: the collection {collection} has no live version yet.", err=True)
        yield RuleBook(versions.state, collection)


@click.command()
@texts_argument
@exact_option
@file_option
@click.option("--list", "listing", is_flag=True, help="List the blocks. The same as giving no text.")
@collection_option
@json_option
def block(texts: tuple[str, ...], exact: bool, file: Path | None, listing: bool, collection: str) -> None:
    """Never suggest anything that holds a word or phrase. Quote a phrase, or a pattern like 'casino*'."""
    with book_of(collection) as book:
        if texts or file:
            added = book.block([*texts, *(read_list(file) if file else [])], exact=exact)
            show(f"Blocks added: {added:,}. They hold on every node within 5 s.", {"added": added})
        if listing or not (texts or file):
            rules = book.read()
            rows = [[text, "anywhere"] for text in rules.blocks] + [[text, "exact"] for text in rules.exact]
            blocks = [{"text": text, "exact": where == "exact"} for text, where in rows]
            show_table(["blocked", "where"], rows, blocks)


@click.command()
@texts_argument
@exact_option
@file_option
@collection_option
def unblock(texts: tuple[str, ...], exact: bool, file: Path | None, collection: str) -> None:
    """Lift blocks. What a build has left out since comes back with the next one."""
    from app.live.inspection import open_version
    from suggest.blocked import was_left_out

    settings, given = load_settings(), [*texts, *(read_list(file) if file else [])]
    with book_of(collection) as book:
        if not (lifted := book.unblock(given, exact=exact or None)):
            raise click.ClickException(
                "The engine has no such block; `foretype block` lists them. If it lost one, nodes now lift it too."
            )
    click.echo(f"Blocks lifted: {lifted:,}.")
    with versions_of(settings, collection) as versions:
        if (live := versions.live()) and live.manifest.blocked_rows and live.manifest.is_current:
            reader = open_version(settings, versions, live, bare=True).overlays.reader
            if absent := [text for text in given if was_left_out(reader, text)]:
                click.echo(
                    f"The live version was built without {listed(absent)}. Build again to bring it back."
                )


COMMANDS = (block, unblock)
