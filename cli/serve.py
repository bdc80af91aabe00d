import click

from core.cores import usable_cores
from core.settings import load_settings
from engine.connection import connect

bind_option = click.option(
    "--bind", default="127.0.0.1:8000", show_default=True, metavar="HOST:PORT", envvar="FORETYPE_BIND"
)


@click.command()
@bind_option
@click.option(
    "--workers", type=click.IntRange(1), default=usable_cores, envvar="FORETYPE_WORKERS",
    help="Processes to answer with.  [default: one a core, up to 8]",
)  # fmt: skip
@click.option("--admin-bind", metavar="HOST:PORT", help="Serve the console, /admin and /metrics only there.")
def serve(bind: str, workers: int, admin_bind: str | None) -> None:
    """Answer keystrokes over HTTP, for every collection."""
    from app.server.application import Server

    settings = load_settings(**({"admin_bind": admin_bind} if admin_bind else {}))
    connect(settings).close()  # so that the local engine starts here, not within a worker's time limit
    Server(settings, bind, workers, lambda url: click.echo(f"Serving on {url}")).run()
