import click

from cli.common import collection_option
from core.settings import load_settings, seconds
from core.tokens import mint


@click.command()
@collection_option
@click.option("--user", required=True)
@click.option("--scope", "scopes", multiple=True, help="A scope whose private rows the user may see.")
@click.option("--ttl", type=seconds, default="1h", show_default=True, metavar="DURATION")
def token(collection: str, user: str, scopes: tuple[str, ...], ttl: float) -> None:
    """Print a token for one user of one collection."""
    click.echo(mint(load_settings().secret_or_local("secret"), collection, user, scopes, ttl))
