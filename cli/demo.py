import logging
import os
import tempfile
from importlib.resources import files
from pathlib import Path

import click

from cli import index
from cli.serve import bind_option
from core.cores import usable_cores
from core.settings import CollectionSettings, Settings, load_settings
from core.sources import Source
from engine.local.node import LocalNode

_PHRASE_FILES = ("frequency_dictionary_en_82_765.txt", "frequency_bigramdictionary_en_243_342.txt")
_WORDS, _BIGRAMS = 5_000, 15_000
_DATA = files("cli") / "demo_data"
# What each request shows, its collection, and its query string.
_TOUR = (
    ("Words in any order", "demo-shop", "q=case+iphone&kind=product"),
    ("A filter", "demo-shop", "q=wireless&filter=category:audio"),
    ("A typo", "demo", "q=recieve+th"),
    ("A search that nobody has made yet", "demo-searches", "q=oban+tide+t"),
    ("A symbol, by the starts of its parts", "demo-code", "q=gfm"),
    ("A phrase from a chat", "demo-messages", "q=release+ch"),
)
_NEW_PRODUCT = '[{"id": 17, "title": "Espresso Machine", "category": "kitchen"}]'


@click.command()
@bind_option
def demo(bind: str) -> None:
    """Index a small shop, English phrases, searches, code and a chat, and serve them.

    Ctrl-C stops all that it started.
    """
    from app.server.application import Server

    logging.getLogger("foretype").setLevel(logging.WARNING)
    settings = load_settings()
    node = LocalNode(settings)
    ours, this_process = not settings.engine_url and not node.running(), os.getpid()
    server = Server(settings, bind, usable_cores(), lambda url: _greet(settings, url))
    try:
        _index_examples(settings)
        server.run()
    finally:
        if ours and os.getpid() == this_process:  # gunicorn's forked workers leave through here too
            node.stop()


def _index_examples(settings: Settings) -> None:
    with tempfile.TemporaryDirectory() as folder:
        phrases = _write_phrases(Path(folder, "english-phrases.tsv"))
        # Collections of its own, so that a demo never replaces the user's data.
        sources = {
            "demo": [Source(kind="terms", paths=[str(phrases)])],
            "demo-shop": _shop(),
            "demo-searches": [Source(kind="searches", paths=[str(_DATA / "searches.csv")], aggregated=True)],
            "demo-code": [Source(kind="code", paths=[str(files("flask"))], public=True)],
            "demo-messages": [Source(kind="messages", paths=[str(_DATA / "chat.csv")], public=True)],
        }
        for name, some in sources.items():
            index.run(settings, name, CollectionSettings(sources=some), force=True)


def _shop() -> list[Source]:
    paths, searches = [str(_DATA / "shop.csv")], [str(_DATA / "shop_searches.csv")]
    products = Source(
        kind="terms",
        paths=paths,
        entry_kind="product",
        catalogue=True,
        facets=["category"],
        data=["brand", "price"],
        search=["brand"],
    )
    brands = Source(kind="terms", paths=paths, entry_kind="brand", columns={"text": "brand"})
    return [products, brands, Source(kind="searches", paths=searches, aggregated=True)]


def _write_phrases(path: Path) -> Path:
    with path.open("w", encoding="utf-8") as out:
        out.write("text\tcount\n")
        for name, limit in zip(_PHRASE_FILES, (_WORDS, _BIGRAMS), strict=True):
            lines = (files("symspellpy") / name).read_text(encoding="utf-8-sig").splitlines()
            rows = sorted((line.rsplit(" ", 1) for line in lines), key=lambda row: -int(row[1]))
            out.writelines(f"{text}\t{count}\n" for text, count in rows[:limit])
    return path


def _greet(settings: Settings, url: str) -> None:
    token = "$FORETYPE_ADMIN_TOKEN" if settings.admin_token else settings.secret_or_local("admin_token")
    click.echo("\nTry these in another terminal, and press Ctrl-C here to stop.")
    for shows, name, query_string in _TOUR:
        click.echo(f"\n{shows}:\n  curl '{url}/v1/{name}/suggest?{query_string}'")
    click.echo(f"""
A live change, which is suggested within five seconds:
  curl -X PUT -H "Authorization: Bearer {token}" -d '{_NEW_PRODUCT}' {url}/admin/collections/demo-shop/entries
  curl '{url}/v1/demo-shop/suggest?q=expresso'

A shop's whole drop-down: {url}/static/shop.html

The console: {url}/
Its admin token: {token}
""")
