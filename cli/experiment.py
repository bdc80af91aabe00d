"""Trying a staged version on some of the visitors."""

import click
import msgspec

from cli.common import collection_option, print_table, versions_of
from core.experiments import BUCKETS, CONFIDENCE, MIN_BUCKETS, Interval
from core.settings import load_settings
from engine.stores.events import EventStore
from engine.stores.usage import compared

_MEASURES = {
    "picked": ("searches from a suggestion", ".1%"),
    "position": ("mean position", ".2f"),
    "saved": ("keystrokes saved a search", ".2f"),
}
_VERDICTS = {
    "too early": "It is too early to tell. A verdict needs about {needed:,} more searches.",
    "no difference": "They do equally well.",
    "live": "The live version does better. `foretype experiment stop` ends the experiment.",
    "trial": "{version} does better. `foretype promote {version}` makes it live.",
}


@click.group()
def experiment() -> None:
    """Serve a staged version to some visitors, and compare it with the live one."""


@experiment.command()
@click.argument("version")
@click.option(
    "--share", type=click.IntRange(1, BUCKETS - 1), default=50, show_default=True, metavar="PERCENT"
)
@click.option("--force", is_flag=True, help="Go ahead even if the gate refused the version.")
@collection_option
def start(version: str, share: int, force: bool, collection: str) -> None:
    """Serve VERSION to that share of the buckets. Any promotion or rollback ends that."""
    with versions_of(load_settings(), collection) as versions:
        versions.start_experiment(version, share, force=force)
    click.echo(f"Buckets 0 to {share - 1} get {version}, as soon as the nodes have loaded it.")
    if min(share, BUCKETS - share) < MIN_BUCKETS:
        click.echo(f"There will be no verdict, since each version needs a share of {MIN_BUCKETS} for that.")


@experiment.command()
@click.option("--json", "as_json", is_flag=True)
@collection_option
def status(as_json: bool, collection: str) -> None:
    """Compare the two versions."""
    with versions_of(load_settings(), collection) as versions:
        history = versions.history()
        running, last = history.experiment, history.experiment or next(reversed(history.ended), None)
        comparison = last and compared(EventStore(versions.engine), collection, last)
    if as_json:
        click.echo(
            msgspec.json.encode(running and comparison and running.model_dump() | comparison.model_dump())
        )
        return
    if running:
        click.echo(f"{running.version} is served to {running.share}% of the buckets.")
    else:
        click.echo(
            f"No experiment is running in {collection}."
            + (f" The last was of {last.version}:" if last else "")
        )
    if last and comparison:
        rows = [["searches", *(f"{number:,}" for number in comparison.searches.values()), ""]]
        for name, (label, form) in _MEASURES.items():
            rows.append([label, *(_shown(interval, form) for _, interval in comparison.measures[name])])
        print_table([f"with {CONFIDENCE:.1%} intervals", "live", "on trial", "difference"], rows)
        verdict = _VERDICTS[comparison.verdict].format(
            version=last.version, needed=comparison.searches_needed
        )
        click.echo(verdict if running else verdict.partition(". ")[0])


@experiment.command()
@collection_option
def stop(collection: str) -> None:
    """Serve the live version to everyone again."""
    with versions_of(load_settings(), collection) as versions:
        click.echo(
            "The experiment has ended." if versions.stop_experiment() else "No experiment was running."
        )


def _shown(interval: Interval, form: str) -> str:
    if interval.low is None:
        return f"{interval.value:{form}}" if interval.value else "-"
    return f"{interval.value:{form}} ({interval.low:{form}} to {interval.high:{form}})"
