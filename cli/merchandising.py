"""Pins, boosts and synonyms. Each holds on every node within 5 s, with no build."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from cli.common import collection_option, json_option, show, show_table, versions_of
from cli.options import validated
from cli.rules import book_of
from core.errors import ForetypeError
from core.merchandising import BOOST, BURY, Boost, Pin
from core.settings import load_settings
from core.synonyms import read_synonyms

if TYPE_CHECKING:
    from app.live.collection import Collection

T = TypeVar("T")

id_option = click.option("--id", metavar="ID", help="An entry's id, in place of TEXT.")
language_option = click.option("--language", help="Only for the requests in this language.")
id_argument = click.argument("row_id", metavar="[ID]", required=False)
filter_option = click.option(
    "--filter", "given_filter", metavar="FILTER", help="Like brand:acme or 'stock<1', in place of ID."
)


def _from_live_version(collection: str, ask: Callable[["Collection"], T]) -> T:
    from app.live.inspection import open_version

    with versions_of(settings := load_settings(), collection) as versions:
        return ask(open_version(settings, versions, versions.get()))


@click.command()
@click.argument("prefix", required=False)
@click.argument("text", required=False)
@id_option
@click.option("--url", help="A link for its row.")
@click.option("--image", metavar="URL")
@language_option
@click.option("--start", metavar="TIME", help="Like 2030-11-24 or 2030-11-24T09:00+01:00. No zone means UTC.")
@click.option("--end", metavar="TIME", help="A date alone means the end of that day. '' removes it.")
@collection_option
@json_option
def pin(collection: str, **given: Any) -> None:
    """Put TEXT first for everyone who types PREFIX. With no arguments, list the pins."""
    from app.live.merchandising import known_id

    if (given["prefix"] is None) != (given["text"] is None and not given["id"]):
        raise click.UsageError("Give the text to pin after the prefix, or an --id.")
    if given["id"]:
        given["id"] = _from_live_version(collection, lambda served: known_id(served, given["id"]))
    with book_of(collection) as book:
        if given["prefix"] is not None:
            removed = {name: None for name in ("start", "end") if given[name] == ""}
            book.pin(validated(Pin, removed, given | removed))
        pins = book.read().pins
    rows = [
        [one.prefix, one.text or f"id {one.id}", one.start or "", one.end or "", one.language, one.url]
        for one in pins
    ]
    show_table(
        ["prefix", "pinned", "start", "end", "language", "url"],
        rows,
        [one.model_dump(mode="json") for one in pins],
    )


@click.command()
@click.argument("prefix")
@click.argument("text", required=False)
@id_option
@language_option
@collection_option
def unpin(collection: str, **given: Any) -> None:
    """Remove the pin of TEXT for PREFIX, or all the pins for PREFIX."""
    with book_of(collection) as book:
        if not (removed := book.unpin(validated(Pin, {}, given))):
            raise click.ClickException("There is no such pin. `foretype pin` lists them.")
    click.echo(f"Pins removed: {removed:,}.")


def _boosting(name: str, factor: float, about: str) -> click.Command:
    @click.command(
        name, help=f"{about} the entry with ID, or all that meet a filter. With neither, list the boosts."
    )
    @id_argument
    @filter_option
    @click.option(
        "--factor",
        type=click.FloatRange(1e-6, 1e6),
        default=factor,
        show_default=True,
        help="For their counts.",
    )
    @collection_option
    @json_option
    def command(row_id: str | None, given_filter: str | None, factor: float, collection: str) -> None:
        with book_of(collection) as book:
            if row_id or given_filter:
                book.boost(_checked(collection, _boost_of(row_id, given_filter, factor)))
            boosts = book.read().boosts
        rows = [[one.id, one.filter, f"{one.factor:g}"] for one in boosts]
        show_table(["id", "filter", "factor"], rows, [one.model_dump() for one in boosts])

    return command


@click.command()
@id_argument
@filter_option
@collection_option
def unboost(row_id: str | None, given_filter: str | None, collection: str) -> None:
    """Remove a boost or a burial."""
    given = _boost_of(row_id, given_filter, BOOST)
    with suppress(ForetypeError):  # Its entry or its facet may be gone.
        given = _checked(collection, given)
    with book_of(collection) as book:
        if not book.unboost(given):
            raise click.ClickException("There is no such boost. `foretype boost` lists them.")
    click.echo("It is removed.")


def _boost_of(row_id: str | None, given_filter: str | None, factor: float) -> Boost:
    if bool(row_id) == bool(given_filter):
        raise click.UsageError("Give either an ID or a --filter.")
    return validated(Boost, {"factor": factor}, {"id": row_id, "filter": given_filter})


def _checked(collection: str, boost: Boost) -> Boost:
    from app.live.merchandising import checked_boost

    return _from_live_version(collection, lambda served: checked_boost(served, boost))


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--add", "added", multiple=True, metavar="LINE", help="Like 'sofa, couch' or 'tv => television'."
)
@click.option("--remove", "removed", multiple=True, metavar="LINE")
@collection_option
@json_option
def synonyms(file: Path | None, added: tuple[str, ...], removed: tuple[str, ...], collection: str) -> None:
    """Make those in FILE the live synonyms, in place of any others. With no arguments, print them."""
    with book_of(collection) as book:
        if file:
            book.set_synonyms(read_synonyms(file))
        book.add_synonyms(added)
        if removed and not book.remove_synonyms(removed):
            raise click.ClickException("There is no such line. `foretype synonyms` prints them.")
        lines = book.read().synonyms
    changed = f"Live synonyms: {len(lines):,}. They hold on every node within 5 s."
    show(changed if file or added or removed else "\n".join(lines), lines)


COMMANDS = (
    pin,
    unpin,
    _boosting("boost", BOOST, "Raise"),
    _boosting("bury", BURY, "Lower"),
    unboost,
    synonyms,
)
