import click

from cli.common import DEFAULT
from core.settings import checked_name, load_settings, seconds
from core.tokens import mint


@click.command()
@click.option(
    "-c",
    "--collection",
    "collections",
    multiple=True,
    default=[DEFAULT],
    show_default=True,
    type=checked_name,
    metavar="NAME",
    help="Repeat it for a token that opens several.",
)
@click.option("--user")
@click.option("--scope", "scopes", multiple=True, help="A scope whose private rows the user may see.")
@click.option("--ttl", type=seconds, default="1h", show_default=True, metavar="DURATION")
@click.option("--admin", is_flag=True, help="Print the console's admin token instead.")
def token(
    collections: tuple[str, ...], user: str | None, scopes: tuple[str, ...], ttl: float, admin: bool
) -> None:
    """Print a token for one user."""
    if admin == (user is not None):
        raise click.UsageError("Give either --user or --admin.")
    settings = load_settings()
    if user is None:
        click.echo(settings.secret_or_local("admin_token"))
    else:
        audience = list(collections) if collections[1:] else collections[0]
        click.echo(mint(settings.secret_or_local("secret"), audience, user, scopes, ttl))
