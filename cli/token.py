import click

from cli.common import collection_option
from core.settings import load_settings, seconds
from core.tokens import mint


@click.command()
@collection_option
@click.option("--user")
@click.option("--scope", "scopes", multiple=True, help="A scope whose private rows the user may see.")
@click.option("--ttl", type=seconds, default="1h", show_default=True, metavar="DURATION")
@click.option("--admin", is_flag=True, help="Print the console's admin token instead.")
def token(collection: str, user: str | None, scopes: tuple[str, ...], ttl: float, admin: bool) -> None:
    """Print a token for one user of one collection."""
    if admin == (user is not None):
        raise click.UsageError("Give either --user or --admin.")
    settings = load_settings()
    if user is None:
        click.echo(settings.secret_or_local("admin_token"))
    else:
        click.echo(mint(settings.secret_or_local("secret"), collection, user, scopes, ttl))
