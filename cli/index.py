from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from pydantic import ValidationError
from rich.console import Console

from cli.common import collection_option, versions_of
from core.settings import Settings, load_settings
from core.sources import Source

if TYPE_CHECKING:
    from indexer.build import Built


@click.group()
def index() -> None:
    """Build a new version of a collection, and make it live."""


@index.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@collection_option
@click.option(
    "--column", "columns", multiple=True, metavar="ROLE=NAME", help="Name the column that has a role."
)
@click.option("--encoding", default="utf-8", show_default=True)
@click.option(
    "--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark, if the file leaves it open."
)
@click.option(
    "--synonyms", type=click.Path(dir_okay=False, path_type=Path), help="Lines like `nyc, new york`."
)
def terms(collection: str, synonyms: Path | None, **options: Any) -> None:
    """Index a list of terms: CSV, TSV, JSON, JSON Lines, Parquet or one term a line."""
    run(load_settings(), collection, _source("terms", options), synonyms)


def _source(kind: str, options: dict[str, Any]) -> Source:
    if any("=" not in pair for pair in options["columns"]):
        raise click.BadParameter("write it as ROLE=NAME, like text=title", param_hint="--column")
    columns = dict(pair.split("=", 1) for pair in options["columns"])
    try:
        return Source.model_validate({**options, "kind": kind, "columns": columns})
    except ValidationError as error:
        fault = error.errors()[0]
        raise click.UsageError(f"Bad --{str(fault['loc'][0]).removesuffix('s')}: {fault['msg']}") from None


def run(settings: Settings, collection: str, source: Source, synonyms: Path | None) -> None:
    from indexer.build import build
    from indexer.progress import Steps
    from indexer.sources import inputs
    from indexer.sources.terms import read_terms
    from indexer.synonyms import Synonyms

    inputs.expand(source.paths)  # A mistyped name should not wait for the engine to start.
    table = Synonyms.read(synonyms or settings.collection(collection).synonyms)
    steps = Steps(Console(stderr=True))
    with versions_of(settings, collection) as versions, steps.bars:
        names = [Path(path).name for path in source.paths]
        built = build(
            settings,
            versions,
            names,
            lambda workspace, tally: read_terms(workspace, source, tally),
            table,
            steps,
        )
    _summarise(collection, built)


def _summarise(collection: str, built: "Built") -> None:
    tally, version = built.tally, built.version
    left_out = tally.skipped + tally.bad
    click.echo(f"{tally.read:,} rows read, {tally.merged:,} merged, {left_out.total():,} skipped")
    for reason, number in left_out.most_common():
        click.echo(f"  {number:,} skipped: {reason}")
    for line in (*tally.examples, *tally.notes):
        click.echo(f"  {line}")
    click.echo(f"Version {version.name} of {collection} is live, with {version.manifest.entries:,} entries.")
