import time
import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource
from rich.console import Console

from cli.changes import run_fold
from cli.common import collection_option, show, versions_of
from cli.options import LOG, REPO, TABLE, TIMED, URL_TEMPLATE, Option, source_of, validated, with_options
from cli.releasing import HELD, RELEASE, overridden, report, suggester
from core.errors import ForetypeError, RefusedError
from core.settings import CollectionSettings, Settings, load_settings, seconds
from engine.stores.builds import Ending, note_ending

_FOLD_CHECK_SECONDS = 10
_RELEASE: list[Option] = [collection_option, *RELEASE]
_SOURCE: list[Option] = [
    click.argument("paths", metavar="PATH...", nargs=-1, required=True),
    *_RELEASE,
    click.option("--shards", type=int, help="[default: one for each 5 million entries]"),
    click.option("--replicas", type=int, help="[default: one, if there is a node for it]"),
    click.option(
        "--scope",
        multiple=True,
        help="Show the rows that have no scope of their own only in this one. Repeat it for more.",
    ),
    click.option(
        "--synonyms",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Lines like `nyc, new york`, or JSON.",
    ),
]
_POPULARITY: list[Option] = [
    click.option("--half-life", metavar="DURATION", help="Like 7d, or `none`."),
    click.option("--window", metavar="DURATION", help="How far back from the newest data to read, like 90d."),
    click.option("--min-users", type=int, help="How many people a text needs.  [default: 3]"),
]
_COMPOSE: Option = click.option(
    "--compose/--no-compose",
    default=None,
    help="Complete searches that nobody has made yet.  [default: for searches and messages]",
)
_PUBLIC: Option = click.option("--public", is_flag=True, help="Answer callers who have no token.")


@click.group(invoke_without_command=True)
@with_options(_RELEASE)
@click.option("--every", type=seconds, metavar="DURATION", help="Keep building, like every 1h.")
@click.pass_context
def index(context: click.Context, /, collection: str, every: float | None, **release: Any) -> None:
    """Build a new version of a collection, check it, and make it live.

    With no subcommand, build the collections that foretype.toml declares.
    """
    given = [name for name in context.params if context.get_parameter_source(name) != ParameterSource.DEFAULT]
    if context.invoked_subcommand:
        if given:
            raise click.UsageError(
                f"Put options after `{context.invoked_subcommand}`. --every is for foretype.toml."
            )
        return
    only = collection if "collection" in given else None
    _declared(load_settings(), only)  # A mistake at the start is an error, even with --every.
    while True:
        started = time.monotonic()
        exit_code = _build_declared(only, release | {"repeating": every is not None})
        if every is None:
            context.exit(exit_code)
        _fold_until(started + every, only)


@index.command()
@with_options([*_SOURCE, *TABLE, _COMPOSE])
@click.option(
    "--data", multiple=True, metavar="COLUMN", help="Publish this column too, besides url and image."
)
@click.option("--facet", "facets", multiple=True, metavar="COLUMN", help="Let callers filter by this column.")
@click.option("--search", multiple=True, metavar="COLUMN", help="Match the words of this column too.")
@click.option("--kind", "entry_kind", metavar="NAME", help="What these suggestions are, such as product.")
@click.option(
    "--catalogue", is_flag=True, help="They are the whole stock. With --compose, they give phrases."
)
def terms(**flags: Any) -> None:
    """Index a list of terms: CSV, TSV, JSON, JSON Lines, Parquet, a shop's export or one term a line."""
    if flags["compose"] and not flags["catalogue"]:
        raise click.UsageError("Terms give phrases only as a catalogue. Add --catalogue.")
    _build_source("terms", **flags)


@index.command()
@with_options([*_SOURCE, *LOG, *_POPULARITY, _COMPOSE])
@click.option(
    "--spark", metavar="MASTER", help="Aggregate on Apache Spark, like local[*] or spark://host:7077."
)
def searches(**flags: Any) -> None:
    """Index what many people search for: from tables, access logs, UBI records, or `events:`."""
    _build_source("searches", **flags)


@index.command()
@with_options([*_SOURCE, _PUBLIC, *TIMED, *_POPULARITY, _COMPOSE])
def messages(**flags: Any) -> None:
    """Index phrases, channels and people, from a Slack export or a table of messages."""
    _build_source("messages", **flags)


@index.command()
@with_options([*_SOURCE, _PUBLIC, REPO, URL_TEMPLATE])
def code(**flags: Any) -> None:
    """Index the symbols, files and repositories in folders of source code. A path may also be a Ctags file."""
    _build_source("code", **flags)


def _build_source(kind: str, collection: str, **flags: Any) -> None:
    release = {name: flags.pop(name) for name in ("force", "override", "no_promote")}
    settings = load_settings(**({"spark": flags["spark"]} if flags.get("spark") else {}))
    declared = settings.collection(collection).model_dump(exclude={"sources"})
    wanted = validated(CollectionSettings, declared | {"sources": [source_of(kind, flags)]}, flags)
    click.get_current_context().exit(run(settings, collection, wanted, **release))


def _declared(settings: Settings, only: str | None) -> list[str]:
    names = [name for name, one in settings.collections.items() if one.sources and only in (None, name)]
    if not names:
        raise ForetypeError(
            f"./foretype.toml declares no sources{f' for {only}' if only else ''}. "
            "Declare some, or name a file: `foretype index terms FILE`."
        )
    return names


def _build_declared(only: str | None, release: dict[str, Any]) -> int:
    """One collection's failure stops neither the others nor the next round. Return the gravest exit code."""
    try:
        settings = load_settings()
        names = _declared(settings, only)
    except ForetypeError as error:
        click.echo(f"Error: {error}", err=True)
        return 1
    codes = [_build_unattended(settings, name, release) for name in names]
    return min(filter(None, codes), default=0)


def _build_unattended(settings: Settings, name: str, release: dict[str, Any]) -> int:
    ending: Ending
    try:
        code = run(settings, name, settings.collection(name), unattended=True, **release)
        ending = "held" if code == HELD else "staged" if release["no_promote"] else "live"
    except Exception as error:
        known = isinstance(error, ForetypeError | OSError)
        click.echo(f"Error in {name}: {error if known else traceback.format_exc()}", err=True)
        code, ending = (error.exit_code, "refused") if isinstance(error, RefusedError) else (1, "failed")
        if ending == "failed":
            show("", {"collection": name, "state": ending, "error": str(error)})
    # If the engine is what failed, the nodes report that themselves.
    with suppress(ForetypeError), versions_of(settings, name) as versions:
        note_ending(versions.state, name, ending)
    return code


def _fold_until(deadline: float, only: str | None) -> None:
    """Between builds, fold a collection's changes before there are too many."""
    while True:
        try:
            settings = load_settings()
            for name in _declared(settings, only):
                run_fold(settings, name, only_if_due=True)
        except (ForetypeError, OSError) as error:
            click.echo(f"Error while folding: {error}", err=True)
        time.sleep(min(max(deadline - time.monotonic(), 0), _FOLD_CHECK_SECONDS))
        if time.monotonic() >= deadline:
            return


def run(
    settings: Settings,
    name: str,
    collection: CollectionSettings,
    *,
    force: bool = False,
    override: tuple[str, ...] = (),
    no_promote: bool = False,
    unattended: bool = False,
    repeating: bool = False,
) -> int:
    """Build one collection, and return the exit code."""
    from indexer.build import build
    from indexer.formats import inputs
    from indexer.progress import Steps
    from indexer.release import Plan

    for source in collection.sources:
        inputs.check(source.paths)  # A mistyped name should not wait for the engine to start.
    steps = Steps(Console(stderr=True))
    with versions_of(settings, name, may_be_new=True) as versions, steps.bars:
        plan = Plan(
            collection,
            partial(suggester, settings, versions),
            overridden(force, override),
            not no_promote,
            unattended,
            repeating,
        )
        version, tally, state = build(settings, versions, plan, steps)
    show("\n".join(tally.lines()))
    return report(name, version, state, f", with {version.manifest.entries:,} entries,")
