"""What the commands share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import click
import msgspec
from rich.console import Console
from rich.table import Table
from rich.text import Text

from core.errors import ForetypeError
from core.settings import Settings, checked_name
from engine.connection import connect
from engine.stores.versions import Versions, collection_names

DEFAULT = "default"

collection_option = click.option(
    "-c", "--collection", default=DEFAULT, show_default=True, type=checked_name, metavar="NAME"
)
json_option = click.option(
    "--json",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _, given: context.meta.update(json=given or context.meta.get("json")),
    help="Print JSON, and all else on standard error.",
)


@contextmanager
def versions_of(settings: Settings, collection: str, *, may_be_new: bool = False) -> Iterator[Versions]:
    """A mistyped name must not look like a collection with nothing in it."""
    with closing(connect(settings)) as engine:
        versions = Versions(engine, collection)
        if not (may_be_new or collection in (DEFAULT, *settings.collections) or versions.is_known()):
            names = ", ".join(collection_names(engine)) or "none"
            raise ForetypeError(
                f"There is no collection named {collection}. The engine has: {names}. "
                f"For a new one, build it, or put [collections.{collection}] in foretype.toml."
            )
        yield versions


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def show(text: str, data: object = None) -> None:
    """Print the text for a person. With --json, that goes aside, and `data` is a line of standard output."""
    if text:
        click.echo(text, err=wants_json())
    if wants_json() and data is not None:
        click.echo(msgspec.json.encode(data))


def show_table(header: list[str], rows: list[list[Any]], data: object) -> None:
    if wants_json():
        show("", data)
    else:
        print_table(header, rows)


def print_table(header: list[str], rows: list[list[Any]]) -> None:
    table = Table(*header, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))  # as Text, so that brackets are not read as markup
    console = Console()
    if not console.is_terminal:
        console.width = 10_000
    console.print(table)
