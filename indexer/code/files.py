"""The text files of a folder, as git would see them. Links are never followed."""

import os
import re
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from indexer.rows import Tally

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

Ignores = list[tuple[Path, GitIgnoreSpec]]


class File(NamedTuple):
    repository: Path
    path: str  # within the repository
    content: bytes
    standing: float


def files_in(root: Path, others: Container[Path], tally: Tally) -> Iterator[File]:
    """Folders in `others` are left out. One that has its own `.git` is a repository of its own."""
    folders = [(root, root, _inherited(root))]
    while folders:
        folder, repository, ignores = folders.pop()
        if (folder / ".git").exists():
            repository, ignores = folder, _rules(folder, ".git/info/exclude")
        ignores = ignores + _rules(folder, ".gitignore")
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            _skip(tally, "unreadable")
            continue
        for entry in entries:
            path, is_folder = Path(entry.path), entry.is_dir(follow_symlinks=False)
            if entry.name in _TOOL_FOLDERS or path in others or _ignored(path, is_folder, ignores):
                continue
            if not entry.name.isprintable():
                _skip(tally, "a name that is not text")
            elif is_folder:
                folders.append((path, repository, ignores))
            elif not entry.is_file(follow_symlinks=False):
                _skip(tally, "a link or a device")
            elif file := _read(repository, path, tally):
                yield file


def _read(repository: Path, path: Path, tally: Tally) -> File | None:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError:
        return _skip(tally, "unreadable")
    if b"\0" in content[:8_000] or len(content) > MAX_FILE_BYTES:
        return _skip(tally, "binary, or over 1 MiB")
    tally.read += 1
    relative = path.relative_to(repository).as_posix()
    secondary = _SECONDARY_PATH.search(relative) or _GENERATED.search(content[:400])
    return File(repository, relative, content, SECONDARY if secondary else 1.0)


def _skip(tally: Tally, reason: str) -> File | None:
    tally.read += 1
    tally.skipped[reason] += 1
    return None


def _ignored(path: Path, is_folder: bool, ignores: Ignores) -> bool:
    for base, rules in reversed(ignores):  # The nearest rule decides.
        verdict = rules.check_file(path.relative_to(base).as_posix() + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False


def _rules(folder: Path, name: str) -> Ignores:
    path = folder / name
    if path.is_symlink() or not path.is_file():
        return []
    lines = path.read_text("utf-8-sig", errors="replace").splitlines()
    return [(folder, GitIgnoreSpec.from_lines(filter(_is_pattern, lines)))]


def _is_pattern(line: str) -> bool:
    """git passes over a malformed line."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _inherited(root: Path) -> Ignores:
    """The rules above a repository's subfolder, unless they ignore the very folder that was asked for."""
    top = next((parent for parent in root.parents if (parent / ".git").exists()), None)
    above = [parent for parent in reversed(root.parents) if top and parent.is_relative_to(top)]
    ignores = [rules for parent in above for rules in _rules(parent, ".gitignore")]
    return [] if _ignored(root, True, ignores) else ignores
