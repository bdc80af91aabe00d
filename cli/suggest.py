from typing import Any
from urllib.parse import urlencode

import click
import msgspec

from cli.common import collection_option, print_table, versions_of
from core.index.names import scope_tag
from core.limits import DEFAULT_SIZE, MAX_QUERY_CHARS, MAX_SIZE
from core.settings import load_settings
from engine.stores.activity import read_trends


@click.command()
@click.argument("text")
@collection_option
@click.option("--size", type=click.IntRange(1, MAX_SIZE), default=DEFAULT_SIZE, show_default=True)
@click.option("--language", default="", help="Rank by what is popular in this language.")
@click.option("--region", default="", help="Rank by what is popular in this region.")
@click.option("--filter", "filters", multiple=True, metavar="FACET:VALUE", help="Like category:shoes.")
@click.option("--kind", default="", help="Short for --filter kind:VALUE.")
@click.option("--repo", default="", help="Short for --filter repo:VALUE.")
@click.option("--scope", "scopes", multiple=True, help="Also see the private rows of this scope.")
@click.option("--version", metavar="VERSION", help="Ask this version instead of the live one.")
@click.option("--explain", is_flag=True, help="Show where each suggestion came from, and its score's parts.")
@click.option("--json", "as_json", is_flag=True, help="Print the reply as the service would send it.")
def suggest(
    text: str,
    collection: str,
    size: int,
    version: str | None,
    explain: bool,
    as_json: bool,
    scopes: tuple[str, ...],
    filters: tuple[str, ...],
    **narrowing: str,
) -> None:
    """Print the suggestions for TEXT."""
    from app import replies
    from app.fallback.context import RequestContext
    from app.http import Problem
    from app.live.inspection import open_version
    from app.parameters import query_of

    if len(text) > MAX_QUERY_CHARS or any("\ud800" <= char <= "\udfff" for char in text):
        raise click.BadParameter(f"use at most {MAX_QUERY_CHARS} characters of UTF-8", param_hint="TEXT")
    settings = load_settings()
    with versions_of(settings, collection) as versions:
        versions.require_state()
        served = open_version(settings, versions, versions.get(version))
        now = versions.state.now()
        trends = read_trends(versions.state, collection).current(now)
        served = served.with_overlays(served.rules, trends, served.overlays.changes, now)
        given = urlencode(
            {"q": text, "list_size": size, "filter": filters, **narrowing}, doseq=True, errors="replace"
        )
        try:
            query, _ = query_of(given.encode(), served, tuple(sorted(map(scope_tag, scopes))))
        except Problem as problem:
            raise click.UsageError(str(problem)) from None
        suggestions = served.answer(query, context := RequestContext())
    body = replies.body(served, query, suggestions, context, explains=explain)
    if as_json:
        click.echo(body)
    else:
        _print(msgspec.json.decode(body), explain)


def _print(body: dict[str, Any], explain: bool) -> None:
    suggestions = body["suggestions"]
    if body["correction"]:
        click.echo(f"Did you mean: {body['correction']}", err=True)
    if body.get("degraded"):
        click.echo("The engine did not answer, so this list may be incomplete.", err=True)
    if not suggestions:
        click.echo("No suggestions.", err=True)
    elif explain:
        header = ["text", "match", "slot", "origin", "read as", "popularity", "costs", "score"]
        rows = []
        for one in suggestions:
            costs = ", ".join(f"{name} {cost:g}" for name, cost in one["explain"]["costs"].items())
            why = one["explain"] | {"costs": costs}
            rows.append([one["text"], one["match"], *(why[name.replace(" ", "_")] for name in header[2:])])
        print_table(header, rows)
    else:
        click.echo("\n".join(one["text"] for one in suggestions))
