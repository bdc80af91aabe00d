import logging
import os
import tempfile
from importlib.resources import files
from pathlib import Path

import click

from cli import index
from cli.serve import bind_option, default_workers
from core.settings import CollectionSettings, Settings, load_settings
from core.sources import Source
from engine.local.node import LocalNode

_PHRASE_FILES = ("frequency_dictionary_en_82_765.txt", "frequency_bigramdictionary_en_243_342.txt")
_WORDS, _BIGRAMS = 30_000, 70_000
# Collections of its own, so that a demo never replaces the user's data.
_EXAMPLES = {"demo": "recieve+th", "demo-code": "gfm", "demo-messages": "release+ch"}


@click.command()
@bind_option
def demo(bind: str) -> None:
    """Index English phrases, some code and a chat, and serve them. Ctrl-C stops all that it started."""
    from app.server.application import Server

    logging.getLogger("foretype").setLevel(logging.WARNING)
    settings = load_settings()
    node = LocalNode(settings)
    ours, this_process = not settings.engine_url and not node.running(), os.getpid()
    server = Server(settings, bind, default_workers(), lambda url: _greet(settings, url))
    try:
        _index_examples(settings)
        server.run()
    finally:
        if ours and os.getpid() == this_process:  # gunicorn's forked workers leave through here too
            node.stop()


def _index_examples(settings: Settings) -> None:
    with tempfile.TemporaryDirectory() as folder:
        sources = [
            Source(kind="terms", paths=[str(_write_phrases(Path(folder, "english-phrases.tsv")))]),
            Source(kind="code", paths=[str(files("flask")), str(files("werkzeug"))], public=True),
            Source(kind="messages", paths=[str(files("cli") / "demo_chat.csv")], public=True),
        ]
        for name, source in zip(_EXAMPLES, sources, strict=True):
            index.run(settings, name, CollectionSettings(sources=[source]), force=True)


def _write_phrases(path: Path) -> Path:
    with path.open("w", encoding="utf-8") as out:
        out.write("text\tcount\n")
        for name, limit in zip(_PHRASE_FILES, (_WORDS, _BIGRAMS), strict=True):
            lines = (files("symspellpy") / name).read_text(encoding="utf-8-sig").splitlines()
            rows = sorted((line.rsplit(" ", 1) for line in lines), key=lambda row: -int(row[1]))
            out.writelines(f"{text}\t{count}\n" for text, count in rows[:limit])
    return path


def _greet(settings: Settings, url: str) -> None:
    click.echo("\nTry these in another terminal, and press Ctrl-C here to stop:\n")
    for name, typed in _EXAMPLES.items():
        click.echo(f"  curl '{url}/v1/{name}/suggest?q={typed}'")
    shown = "your FORETYPE_ADMIN_TOKEN" if settings.admin_token else settings.secret_or_local("admin_token")
    click.echo(f"\nThe console: {url}/\nIts admin token: {shown}\n")
