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
    token.token,
    update.update,
    why.why,
    *changes.COMMANDS,
    *collections.COMMANDS,
    *events.COMMANDS,
    *transfer.COMMANDS,
    *versions.COMMANDS,
    *rules.COMMANDS,
):
    foretype.add_command(command)


def main() -> None:
    # A scheduler's SIGTERM then cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        foretype()
    except (ForetypeError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(error.exit_code if isinstance(error, ForetypeError) else 1)
