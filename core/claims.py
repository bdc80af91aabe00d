"""Folders that belong to a running process.

The process holds a lock on its folder, which the kernel lifts when the process ends. Unlike a
process id, that means the same in every container that shares the disk.
"""

import fcntl
import os
import shutil
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


class Claim:
    """A folder that no sweep removes while this object lives. Several processes may claim one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with _locked(folder.parent, fcntl.LOCK_SH):  # so that no sweep finds it made but not yet held
            folder.mkdir(exist_ok=True)
            descriptor = os.open(folder, os.O_RDONLY)
            fcntl.flock(descriptor, fcntl.LOCK_SH)
        self._let_go = weakref.finalize(self, os.close, descriptor)

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self._let_go()


def is_abandoned(folder: Path) -> bool:
    """Whether the folder exists, and all that claimed it have ended."""
    with suppress(OSError), _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
        return True
    return False


def sweep(parent: Path) -> None:
    """Remove the folders in `parent` that killed processes left."""
    with suppress(OSError), _locked(parent, fcntl.LOCK_EX):
        for folder in filter(is_abandoned, parent.iterdir()):
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _locked(folder: Path, kind: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, kind)
        yield
    finally:
        os.close(descriptor)
