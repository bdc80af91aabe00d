"""What the commands share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from core.settings import Settings, checked_name
from engine.connection import connect
from engine.stores.versions import Versions

collection_option = click.option(
    "-c", "--collection", default="default", show_default=True, type=checked_name, metavar="NAME"
)


@contextmanager
def versions_of(settings: Settings, collection: str) -> Iterator[Versions]:
    with closing(connect(settings)) as engine:
        yield Versions(engine, collection)


def print_table(header: list[str], rows: list[list[Any]]) -> None:
    table = Table(*header, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))  # as Text, so that brackets are not read as markup
    console = Console()
    if not console.is_terminal:
        console.width = 10_000
    console.print(table)
