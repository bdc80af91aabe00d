import signal
import sys

import click

from cli import (
    changes,
    collections,
    demo,
    engine,
    evaluate,
    events,
    experiment,
    index,
    merchandising,
    recover,
    rules,
    serve,
    suggest,
    token,
    transfer,
    update,
    versions,
    why,
)
from core.errors import ForetypeError

_CLEAN_UP_SECONDS = 30


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="foretype")
def foretype() -> None:
    """Search autocomplete on your own Elasticsearch or OpenSearch."""


for command in (
    demo.demo,
    index.index,
    serve.serve,
    suggest.suggest,
    engine.engine,
    evaluate.evaluate,
    experiment.experiment,
    recover.recover,
    token.token,
    update.update,
    why.why,
    *changes.COMMANDS,
    *collections.COMMANDS,
    *events.COMMANDS,
    *transfer.COMMANDS,
    *versions.COMMANDS,
    *rules.COMMANDS,
    *merchandising.COMMANDS,
):
    foretype.add_command(command)


def _clean_up(*_: object) -> None:
    """A scheduler's SIGTERM cleans up as Ctrl-C does. If that hangs, the alarm ends the process."""
    signal.alarm(_CLEAN_UP_SECONDS)
    raise KeyboardInterrupt


def main() -> None:
    signal.signal(signal.SIGTERM, _clean_up)
    try:
        foretype()
    except (ForetypeError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(error.exit_code if isinstance(error, ForetypeError) else 1)
