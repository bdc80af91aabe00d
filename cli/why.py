from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from cli.common import collection_option, print_table, versions_of
from core.rules import Rules
from core.safety.junk import is_junk
from core.settings import Settings, load_settings
from core.text.folding import clean
from engine.stores.rules import RuleBook
from engine.stores.versions import Versions

if TYPE_CHECKING:
    from suggest.overlays import Overlays


@click.command()
@click.argument("text", required=False)
@collection_option
@click.option("--language", default="", help="The text's language, as a log's column would give it.")
def why(text: str | None, collection: str, language: str) -> None:
    """Say why TEXT is, or is not, suggested.

    With no TEXT, list what enough people wrote, but the live version dropped as offensive.
    """
    settings = load_settings()
    with versions_of(settings, collection) as versions:
        if text is not None:
            click.echo("\n".join(_reasons(settings, versions, clean(text), language)))
        elif withheld := versions.get().manifest.withheld:
            print_table(["text", "dropped as"], [[one.text, one.reason] for one in withheld])
        else:
            click.echo("The live version lists no text that was dropped as offensive.")


def _reasons(settings: Settings, versions: Versions, text: str, language: str) -> Iterator[str]:
    from app.live.inspection import open_version
    from core.index.names import language_code
    from core.safety.screen import Screen

    live, declared = versions.live(), settings.collection(versions.collection)
    screen, entry, shown = Screen(declared, []), None, None
    if live:
        overlays = open_version(settings, versions, live).overlays
        shown = overlays.find(text)
        entry = shown or overlays.hidden_entry(text)
        screen = overlays.reader.screen

    rules = RuleBook(versions.state, versions.collection).read()
    if block := _block_on(rules, [text, *((entry.aliases or ()) if entry else ())]):
        yield f"Not suggested: it is blocked by {block!r}. `foretype unblock` lifts that."
    elif entry and not shown:
        yield f"Not suggested: its id {entry.id!r} was deleted, or put with another text or scope."
    elif entry:
        yield f"Suggested: it is the public entry {entry.text!r} of the live version."
    elif objection := screen.objection(text, language_code(language)):
        words = f": {objection.offending_words}" if objection.offending_words else ""
        yield f"Dropped from searches and messages: {objection.reason}{words}."
        if words:
            yield "If it is harmless, add the word or phrase to the collection's `allow`."
    elif is_junk(text):
        yield "Dropped from searches: a single letter, or what a broken page sends."
    else:
        yield "No filter or block stops it."
        if live:
            yield from _why_absent(overlays, text, declared.min_users)


def _why_absent(overlays: "Overlays", text: str, min_users: int) -> Iterator[str]:
    from suggest.query import Query
    from suggest.stock import is_stocked

    manifest = overlays.reader.manifest
    if manifest.private_searches:
        yield "It is no public entry. Searches add none beside private rows, code or messages: see public_searches."
    elif manifest.has_catalogue and not is_stocked(overlays.views(Query("")), text):
        yield "It is no public entry, and no entry of the catalogue holds all its words."
    else:
        yield (
            "It is no public entry of the live version. It needs a row in a source, or "
            f"{min_users} people who searched for it and found something."
        )
        if manifest.composes:
            yield "It may still be composed from runs of words: `foretype suggest` on its start shows that."
        if manifest.duplicates:
            yield "It may have been merged into a more popular form or spelling."


def _block_on(rules: Rules, names: list[str]) -> str | None:
    if not any(map(rules.blocks_text, names)):
        return None
    singly = {text: Rules(blocks=(text,)) for text in rules.blocks} | {
        text: Rules(exact=(text,)) for text in rules.exact
    }
    return next(text for text, rule in singly.items() if any(map(rule.blocks_text, names)))
