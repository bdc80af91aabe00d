"""An export as a zip or a folder. A zip is read in place, and never unpacked."""

import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from core.errors import ForetypeError

MAX_ARCHIVE_BYTES = 32 << 30
MAX_FILES = 2_000_000

_SUFFIXES = (".json", ".jsonl")


class Archive(NamedTuple):
    """Its JSON files, by their paths."""

    source: str
    sizes: dict[str, int]
    open: Callable[[str], IO[bytes]]


@contextmanager
def opened(path: Path) -> Iterator[Archive]:
    if path.is_dir():
        files = (
            one
            for one in path.rglob("*")
            if one.suffix in _SUFFIXES and one.is_file() and not one.is_symlink()
        )
        paths = {_composed(file.relative_to(path).as_posix()): file for file in files}
        sizes = {name: file.stat().st_size for name, file in paths.items()}
        yield Archive(str(path), sizes, lambda name: paths[name].open("rb"))
        return
    try:
        # Slack writes names in UTF-8, but does not set the flag that says so.
        with zipfile.ZipFile(path, metadata_encoding="utf-8") as archive:
            members = {
                _composed(one.filename): one for one in archive.infolist() if one.filename.endswith(_SUFFIXES)
            }
            sizes = {name: member.file_size for name, member in members.items()}
            if len(sizes) > MAX_FILES or sum(sizes.values()) > MAX_ARCHIVE_BYTES:
                raise ForetypeError(
                    f"{path} is over the limit of {MAX_FILES:,} files or {MAX_ARCHIVE_BYTES >> 30} GiB."
                )
            yield Archive(str(path), sizes, lambda name: archive.open(members[name]))
    except (zipfile.BadZipFile, zlib.error, UnicodeError, RuntimeError) as error:
        raise ForetypeError(f"Cannot read {path}: {error}") from None


def _composed(name: str) -> str:
    """macOS writes an accent apart from its letter."""
    return unicodedata.normalize("NFC", name)
