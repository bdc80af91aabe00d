from contextlib import closing

import click

from core.settings import load_settings
from engine.connection import connect
from engine.local.node import LocalNode


@click.group()
def engine() -> None:
    """Manage the local OpenSearch node."""


@engine.command()
def start() -> None:
    """Start the local engine, unless it is running."""
    address = LocalNode(load_settings()).start().partition("@")[2]
    click.echo(
        f"The local engine is running at {address}. `foretype engine url` prints its URL and password."
    )


@engine.command()
def stop() -> None:
    """Stop the local engine. Its data stays."""
    stopped = LocalNode(load_settings()).stop()
    click.echo("Stopped the local engine." if stopped else "The local engine was not running.")


@engine.command()
def url() -> None:
    """Print the URL of the engine in use: the local engine's with its password, another without credentials."""
    settings = load_settings()
    if not settings.engine_url:
        click.echo(LocalNode(settings).start())
        return
    with closing(connect(settings)) as connected:
        click.echo(",".join(connected.urls))
