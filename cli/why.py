from collections.abc import Iterator

import click

from cli.common import collection_option, json_option, show, show_table, versions_of
from core.settings import Settings, load_settings
from core.text.folding import clean
from engine.stores.rules import RuleBook
from engine.stores.versions import Versions


@click.command()
@click.argument("text", required=False)
@collection_option
@click.option("--language", default="", help="The text's language, as a log's column would give it.")
@json_option
def why(text: str | None, collection: str, language: str) -> None:
    """Say why TEXT is, or is not, suggested.

    With no TEXT, list what enough people wrote, but the live version dropped as offensive.
    """
    settings = load_settings()
    with versions_of(settings, collection) as versions:
        if text is not None:
            reasons = list(_reasons(settings, versions, clean(text), language))
            show("\n".join(reasons), reasons)
        elif withheld := versions.get().manifest.withheld:
            rows = [[one.text, one.reason] for one in withheld]
            show_table(["text", "dropped as"], rows, [one.model_dump() for one in withheld])
        else:
            show("The live version lists no text that was dropped as offensive.", [])


def _reasons(settings: Settings, versions: Versions, text: str, language: str) -> Iterator[str]:
    from app.live.inspection import open_version
    from app.live.why import reasons
    from core.index.names import language_code
    from core.safety.screen import Screen

    overlays = open_version(settings, versions, live).overlays if (live := versions.live()) else None
    screen = overlays.reader.screen if overlays else Screen(settings.collection(versions.collection), [])
    return reasons(
        text, language_code(language), RuleBook(versions.state, versions.collection).read(), screen, overlays
    )
