"""A node's own copy of a version's files, shared by its workers."""

import os
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from core.errors import ForetypeError
from core.index.manifest import DICTIONARY, LEDGER, Manifest
from core.settings import Settings
from engine.client import Engine
from engine.stores import files
from suggest.reader import Reader

_STALE_SECONDS = 3600
_IN_USE_SECONDS = 5  # Each server that shares the home touches its copies more often than this.
_GIVE_WAY = 4  # Without pauses, a download doubles the p99 of a busy worker.
_LONGEST_PAUSE = 0.2


def load(
    folder: Path, engine: Engine | None, index: str, manifest: Manifest, pace: files.Pace = iter
) -> Reader:
    """Without an engine, only a sound copy in the folder will do."""
    manifest.require_current(index)
    if not manifest.finished:
        raise ForetypeError(f"The build of {index} did not finish. Promote another version.")
    for name in (*manifest.segments, DICTIONARY, LEDGER):
        path, stored = folder / name, manifest.files[name]
        if not files.is_sound(path, stored, pace):
            with FileLock(folder / "lock"):  # One worker downloads, and the others wait for it.
                if not engine:
                    raise ForetypeError(f"This node's copy of {index} is missing or damaged.")
                if not files.is_sound(path, stored, pace):
                    files.download(engine, index, stored, path, pace)
    return Reader(manifest, folder)


def giving_way(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Pause after each chunk, for longer the busier the worker's other threads were meanwhile."""

    def others() -> float:
        return time.process_time() - time.thread_time()

    since = others()
    for chunk in chunks:
        yield chunk
        time.sleep(min(max(others() - since, 0) * _GIVE_WAY, _LONGEST_PAUSE))
        since = others()


def remove_old_copies(settings: Settings, needed: Collection[str], *, at_once: bool = False) -> None:
    """Workers that still map a removed file keep reading it. `at_once` skips the grace period."""
    grace = _IN_USE_SECONDS if at_once else min(settings.grace_seconds + 60, _STALE_SECONDS)
    for folder in (settings.home / "versions").glob(f"{settings.index_prefix}.*"):
        with suppress(OSError):  # Another worker may have been first.
            if folder.name in needed:
                os.utime(folder)
            elif time.time() - folder.stat().st_mtime > grace:
                shutil.rmtree(folder)


def remove_copies(settings: Settings, collection: str, but: Collection[str] = ()) -> None:
    for folder in (settings.home / "versions").glob(f"{settings.index_prefix}.{collection}.*"):
        if folder.name not in but:
            shutil.rmtree(folder, ignore_errors=True)
