"""The text files of a folder, which in a checkout are those that git tracks. Links are never followed."""

import os
import re
from collections.abc import Container, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dulwich.ignore import IgnoreFilterManager

from indexer.code import git
from indexer.tally import Tally

MAX_FILE_BYTES = 1 << 20
SECONDARY = 0.05  # how much tests, vendored and generated code weigh, as users and as suggestions

_TOOL_FOLDERS = {".git", ".hg", ".svn", "__pycache__"}
_SECONDARY_PATH = re.compile(
    r"""(?x)
      (?:^|/)(?:tests?|__tests__|testdata|testing_data|spec|fixtures|\w+_tests?|vendor|_vendor|third[_-]?party
                |node_modules|site-packages|dist|generated|\.venv|venv)/
    | (?:^|/)(?:test_[^/]*|conftest\.py)$ | (?:[._](?:test|spec|min|pb|pb2|gen|generated)|[a-z]Tests?)\.\w+$
    """
)
_GENERATED = re.compile(
    rb"(?i)@generated|do not edit|(?:auto-?|automatically |code )generated|generated (?:by|from)"
)


class File(NamedTuple):
    """A text file, with the folder of its repository."""

    repository: Path
    path: str  # within the repository
    content: bytes
    standing: float


class _Selection:
    """The files of one repository: those that git tracks, or if it tracks none, those that `.gitignore` leaves."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._tracked = folder, git.tracked_in(folder)
        self._folders = {str(parent) for path in self._tracked for parent in PurePosixPath(path).parents}
        self._ignores = IgnoreFilterManager(str(folder), [], ignorecase=False)

    def has_file(self, path: str) -> bool:
        return path in self._tracked if self._tracked else not self._ignores.is_ignored(path)

    def has_folder(self, path: str) -> bool:
        """An untracked one may hold another repository."""
        return (
            path in self._folders
            or path in self._tracked
            or not self._ignores.may_prune_directory(f"{path}/")
        )


def files_in(root: Path, others: Container[Path], tally: Tally) -> Iterator[File]:
    """Folders in `others` are left out. One that has its own `.git`, or is bare, is a repository of its own."""
    folders = [(root, _Selection(root))]
    while folders:
        folder, selection = folders.pop()
        if git.is_bare(folder):
            yield from filter(None, (_file(folder, *one, tally) for one in git.files_at_head(folder)))
            continue
        if folder != root and (folder / ".git").exists():
            selection = _Selection(folder)
        for entry in _entries(folder, tally):
            path = Path(entry.path)
            relative = path.relative_to(selection.folder).as_posix()
            if entry.name in _TOOL_FOLDERS or path in others:
                continue
            if entry.is_dir(follow_symlinks=False):
                folders += [(path, selection)] if selection.has_folder(relative) else []
            elif selection.has_file(relative) and (file := _read(selection.folder, relative, entry, tally)):
                yield file


def _entries(folder: Path, tally: Tally) -> list[os.DirEntry[str]]:
    try:
        return sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        _skip(tally, "unreadable")
        return []


def _read(repository: Path, relative: str, entry: os.DirEntry[str], tally: Tally) -> File | None:
    if not entry.is_file(follow_symlinks=False):
        return _skip(tally, "a link or a device")
    try:
        with Path(entry.path).open("rb") as file:
            return _file(repository, relative, file.read(MAX_FILE_BYTES + 1), tally)
    except OSError:
        return _skip(tally, "unreadable")


def _file(repository: Path, path: str, content: bytes, tally: Tally) -> File | None:
    if not path.isprintable():
        return _skip(tally, "a name that is not text")
    if b"\0" in content[:8_000] or len(content) > MAX_FILE_BYTES:
        return _skip(tally, "binary, or over 1 MiB")
    tally.read += 1
    secondary = _SECONDARY_PATH.search(path) or _GENERATED.search(content[:400])
    return File(repository, path, content, SECONDARY if secondary else 1.0)


def _skip(tally: Tally, reason: str) -> File | None:
    tally.read += 1
    tally.skipped[reason] += 1
    return None
