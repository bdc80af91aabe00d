"""From the paths that the user gave to UTF-8 files that DuckDB can read."""

import glob
import gzip
import io
import os
import shutil
import stat
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from urllib.parse import unquote

from core.decoding import Reader, as_text
from core.errors import ForetypeError
from core.sources import OWN_EVENTS

STANDARD_INPUT = "-"
ENGINE = "engine:"

_STDIN = Path("/dev/stdin")
_GZIP = b"\x1f\x8b"
_NO_VALUE = ("__HIVE_DEFAULT_PARTITION__", "NULL")


def check(paths: Sequence[str]) -> None:
    for given in paths:
        if not is_special(given):
            matches(given)


def expand(paths: Sequence[str]) -> list[str]:
    """Replace globs and folders by their files. A file that is named twice is read once."""
    found: dict[object, str] = {}
    for given in paths:
        if is_special(given):
            found[given] = given
            continue
        files = [
            file for match in matches(given) for file in (_files_in(match) if match.is_dir() else [match])
        ]
        if not files:
            raise ForetypeError(f"{given}: the folder holds no files.")
        for file in files:
            found.setdefault(file.resolve(), str(file))
    return list(found.values())


def is_special(given: str) -> bool:
    return given == STANDARD_INPUT or is_in_engine(given)


def is_in_engine(given: str) -> bool:
    return given == OWN_EVENTS or given.startswith(ENGINE)


def matches(given: str) -> list[Path]:
    path = Path(given).expanduser()
    found = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if not found:
        raise ForetypeError(f"{given}: no such file or folder.")
    return found


def _files_in(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not is_hidden(path.relative_to(folder))
    ]


def is_hidden(path: PurePath) -> bool:
    """Markers such as Spark's _SUCCESS count too."""
    return any(part[0] in "._" for part in path.parts)


def partitions(source: str) -> dict[str, str]:
    """The keys and values of the folders named `key=value` that a file is in."""
    folders = (folder.partition("=") for folder in Path(source).absolute().parent.parts)
    return {
        unquote(key): "" if value in _NO_VALUE else unquote(value)
        for key, mark, value in folders
        if key and mark
    }


def suffix(source: str) -> str:
    return Path(source.lower().removesuffix(".gz")).suffix


def path_of(source: str) -> Path:
    return _STDIN if source == STANDARD_INPUT else Path(source)


def age_of(source: str) -> float:
    """The seconds since a file was last written. What comes through a pipe is new."""
    status = os.fstat(0) if source == STANDARD_INPUT else Path(source).stat()
    return max(time.time() - status.st_mtime, 0) if stat.S_ISREG(status.st_mode) else 0


@contextmanager
def opened(source: str, path: Path) -> Iterator[Reader]:
    """The source's bytes, unzipped if they are gzipped."""
    try:
        # Standard input has no path to open if it is a socket, as under Node.js.
        with open(0, "rb", closefd=False) if path == _STDIN else path.open("rb") as file:
            if file.peek(2).startswith(_GZIP):
                with io.BufferedReader(gzip.GzipFile(fileobj=file)) as unzipped:
                    yield unzipped
            else:
                yield file
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise ForetypeError(f"Cannot read {source}: {error}") from None


def copy_as_text(reader: Reader, encoding: str, target: Path) -> None:
    """Undecodable bytes become U+FFFD, so that they spoil only their own row."""
    with (
        as_text(reader, encoding, errors="replace") as text,
        target.open("w", encoding="utf-8", newline="\n") as file,
    ):
        shutil.copyfileobj(text, file, 1 << 20)
