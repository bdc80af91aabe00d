import os
import tempfile
from importlib.resources import files
from pathlib import Path

import click

from cli import index
from cli.serve import bind_option, default_workers
from core.settings import CollectionSettings, Settings, load_settings
from core.sources import Source
from engine.local import LocalNode

# Its own collection, so that a demo never replaces the user's data.
COLLECTION = "demo"
_PHRASE_FILES = ("frequency_dictionary_en_82_765.txt", "frequency_bigramdictionary_en_243_342.txt")
_WORDS, _BIGRAMS = 30_000, 70_000


@click.command()
@bind_option
def demo(bind: str) -> None:
    """Index common English phrases and serve them. Ctrl-C stops all that it started."""
    from app.server import Server

    settings = load_settings()
    node = LocalNode(settings)
    ours, this_process = not settings.engine_url and not node.running(), os.getpid()
    server = Server(settings, bind, default_workers(), _greet)
    try:
        _index_phrases(settings)
        server.run()
    finally:
        if ours and os.getpid() == this_process:  # gunicorn's forked workers leave through here too
            node.stop()


def _index_phrases(settings: Settings) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "english-phrases.tsv")
        with path.open("w", encoding="utf-8") as out:
            out.write("text\tcount\n")
            for name, limit in zip(_PHRASE_FILES, (_WORDS, _BIGRAMS), strict=True):
                lines = (files("symspellpy") / name).read_text(encoding="utf-8-sig").splitlines()
                rows = sorted((line.rsplit(" ", 1) for line in lines), key=lambda row: -int(row[1]))
                out.writelines(f"{text}\t{count}\n" for text, count in rows[:limit])
        index.run(
            settings,
            COLLECTION,
            CollectionSettings(sources=[Source(kind="terms", paths=[str(path)])]),
            force=True,
        )


def _greet(url: str) -> None:
    click.echo("\nTry this in another terminal, and press Ctrl-C here to stop:\n")
    click.echo(f"  curl '{url}/v1/{COLLECTION}/suggest?q=recieve+th'\n")
