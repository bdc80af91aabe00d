"""A version's files travel as compressed chunks inside its own index, and so share its fate."""

import hashlib
import os
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from core.errors import ForetypeError
from core.index.manifest import StoredFile
from engine import bulk
from engine.client import Engine

CHUNK_BYTES = 2 << 20

Pace = Callable[[Iterator[bytes]], Iterator[bytes]]  # gives the same chunks, perhaps with pauses


def upload(engine: Engine, index: str, path: Path) -> StoredFile:
    actions = (
        bulk.action(f"{path.name}.{number}", b'{"chunk":"%s"}' % b64encode(zlib.compress(chunk, 1)))
        for number, chunk in enumerate(_read(path))
    )
    bulk.load(engine, index, actions)
    size = path.stat().st_size
    return StoredFile(sha256=_checksum(_read(path)), size=size, chunks=-(-size // CHUNK_BYTES))


def download(engine: Engine, index: str, stored: StoredFile, path: Path, pace: Pace) -> None:
    """Write `path` whole and checked, or not at all."""
    names = (f"{path.name}.{number}" for number in range(stored.chunks))
    assemble(
        (engine.request("GET", f"/{index}/_doc/{name}")["_source"] for name in names),
        index,
        stored,
        path,
        pace,
    )


def assemble(
    documents: Iterable[dict[str, str]], origin: str, stored: StoredFile, path: Path, pace: Pace
) -> None:
    """The same from its chunks' documents."""
    partial = path.with_suffix(".partial")

    def written() -> Iterator[bytes]:
        with partial.open("wb") as file:
            for document in documents:
                file.write(chunk := zlib.decompress(b64decode(document["chunk"])))
                # Left to itself, the kernel writes in bursts that stall the keystrokes.
                os.fsync(file.fileno())
                yield chunk

    try:
        if (found := _checksum(pace(written()))) != stored.sha256:
            raise ValueError(f"expected SHA-256 {stored.sha256}, found {found}")
        partial.replace(path)
    except (ValueError, zlib.error) as error:
        raise ForetypeError(f"The {path.name} of {origin} is damaged: {error}. Build again.") from None
    finally:
        partial.unlink(missing_ok=True)


def is_sound(path: Path, stored: StoredFile, pace: Pace) -> bool:
    return path.exists() and _checksum(pace(_read(path))) == stored.sha256


def _read(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(CHUNK_BYTES), b"")


def _checksum(chunks: Iterable[bytes]) -> str:
    checksum = hashlib.sha256()
    for chunk in chunks:
        checksum.update(chunk)
    return checksum.hexdigest()
