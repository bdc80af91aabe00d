from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from cli.common import collection_option, print_table, versions_of
from cli.options import LOG, source_of, with_options
from core.settings import load_settings

if TYPE_CHECKING:
    from indexer.evaluation.replay import Score


@click.command()
@click.argument("paths", metavar="LOG...", nargs=-1, required=True)
@collection_option
@click.option(
    "--version",
    "names",
    multiple=True,
    metavar="VERSION",
    help="Give two to compare.  [default: the live one]",
)
@click.option("--json", "as_json", is_flag=True)
@click.option(
    "--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write a report with plots."
)
@with_options(LOG)
def evaluate(collection: str, names: tuple[str, ...], as_json: bool, html: Path | None, **flags: Any) -> None:
    """Replay a held-out search log, and report MRR, success@k, keystrokes saved and empty lists."""
    from app.live.inspection import open_version, suggested_texts
    from indexer.evaluation.replay import held_out, replay
    from indexer.evaluation.report import html_report
    from indexer.workspace import open_workspace

    if len(names) > 2:
        raise click.BadParameter("give one version, or two to compare", param_hint="--version")
    settings, source = load_settings(), source_of("searches", flags)
    with (
        versions_of(settings, collection) as versions,
        open_workspace(settings, versions) as workspace,
    ):
        served = [open_version(settings, versions, versions.get(name)) for name in names or [None]]
        searches = held_out(workspace, source)
        scores = {
            one.version: replay(searches, partial(suggested_texts, one), one.overlays.find) for one in served
        }
    if html:
        html.write_text(
            html_report(collection, [Path(path).name for path in source.paths], searches, scores),
            encoding="utf-8",
        )
    if as_json:
        plain = {version: [asdict(score) for score in rows] for version, rows in scores.items()}
        click.echo(msgspec.json.encode(plain))
    else:
        _print(scores)


def _print(scores: dict[str, list["Score"]]) -> None:
    from indexer.evaluation.replay import labelled

    click.echo(" | ".join(scores))
    tables = [labelled(some) for some in scores.values()]
    rows = [
        [label, *map(" | ".join, zip(*(_cells(table[label]) for table in tables), strict=True))]
        for label in tables[0]
    ]
    print_table(["typed", "MRR", "success@1", "success@3", "success@10", "keystrokes saved", "empty"], rows)
    seen = (f"{score.share if (score := table['seen']) else 0:.1%}" for table in tables)
    click.echo(f"Seen searches are entries of the version. Their share is {' | '.join(seen)}.")


def _cells(score: "Score | None") -> list[str]:
    if not score:
        return ["-"] * 6
    shares = (*score.success.values(), score.keystrokes_saved, score.empty)
    return [f"{score.mrr:.3f}", *(f"{share:.1%}" for share in shares)]
