"""A node's own copy of a version's files, shared by its workers."""

import shutil
import time
import weakref
from collections.abc import Collection
from pathlib import Path

from filelock import FileLock

from app.suggester import Suggester
from core.errors import ForetypeError
from core.manifest import Manifest
from core.settings import Settings
from core.store import read_store
from core.table import Table
from engine import files
from engine.client import Engine
from typo.readings import Speller
from typo.vocabulary import SECTIONS, Vocabulary

_STALE_SECONDS = 3600

# LMDB lets a process map a file only once, and a rollback may return to a version still in use.
_mapped: weakref.WeakValueDictionary[Path, Suggester] = weakref.WeakValueDictionary()


def load(settings: Settings, engine: Engine, index: str, manifest: Manifest) -> Suggester:
    if not manifest.finished:
        raise ForetypeError(f"The build of {index} did not finish. Promote another version.")
    folder = settings.folder("versions", index)
    with FileLock(folder / "lock"):  # One worker downloads, and the others wait for it.
        if suggester := _mapped.get(folder):
            return suggester
        for name in ("table", "vocabulary"):
            path, stored = folder / name, manifest.files[name]
            if not path.exists() or files.checksum(path) != stored.sha256:
                files.download(engine, index, stored, path)
        table = Table(folder / "table", whole=manifest.table_entries == manifest.entries)
        vocabulary = Vocabulary(*read_store(folder / "vocabulary", *SECTIONS))
        _mapped[folder] = suggester = Suggester(manifest, table, Speller(vocabulary, manifest.top_word))
        return suggester


def remove_old_copies(settings: Settings, live: Collection[str]) -> None:
    """Workers that still map a removed file keep reading it."""
    for folder in settings.folder("versions").glob(f"{settings.index_prefix}.*"):
        try:
            if folder.name in live:
                folder.touch()
            elif time.time() - folder.stat().st_mtime > min(settings.grace_seconds + 60, _STALE_SECONDS):
                shutil.rmtree(folder)
        except FileNotFoundError:  # another worker was first
            continue
