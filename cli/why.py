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
@click.option("--scope", "scopes", multiple=True, help="Also see the private rows of this scope.")
@json_option
def why(text: str | None, collection: str, language: str, scopes: tuple[str, ...]) -> None:
    """Say why TEXT is, or is not, suggested.

    With no TEXT, list what enough people wrote, but the live version dropped as offensive.
    """
    settings = load_settings()
    with versions_of(settings, collection) as versions:
        if text is not None:
            reasons = _reasons(settings, versions, clean(text), language, scopes)
            show("\n".join(reasons), reasons)
        elif withheld := versions.get().manifest.withheld:
            rows = [[one.text, one.reason] for one in withheld]
            show_table(["text", "dropped as"], rows, [one.model_dump() for one in withheld])
        else:
            show("The live version lists no text that was dropped as offensive.", [])


def _reasons(
    settings: Settings, versions: Versions, text: str, language: str, scopes: tuple[str, ...]
) -> list[str]:
    from app.live.inspection import open_version
    from app.live.why import reasons, reasons_before_a_build
    from core.index.names import language_code, scope_tag
    from core.safety.screen import Screen

    if live := versions.live():
        tags = tuple(sorted(map(scope_tag, scopes)))
        return list(reasons(open_version(settings, versions, live), text, language_code(language), tags))
    rules, screen = (
        RuleBook(versions.state, versions.collection).read(),
        Screen(settings.collection(versions.collection), []),
    )
    return reasons_before_a_build(rules, screen, text, language_code(language))
