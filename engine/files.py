"""A version's files travel as compressed chunks inside its own index, and so share its fate."""

import hashlib
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator
from pathlib import Path

from core.errors import ForetypeError
from core.manifest import StoredFile
from engine import bulk
from engine.client import Engine

CHUNK_BYTES = 2 << 20


def upload(engine: Engine, index: str, path: Path) -> StoredFile:
    def actions() -> Iterator[bytes]:
        with path.open("rb") as file:
            for number, chunk in enumerate(iter(lambda: file.read(CHUNK_BYTES), b"")):
                yield bulk.action(
                    f"{path.name}.{number}", b'{"chunk":"%s"}' % b64encode(zlib.compress(chunk, 1))
                )

    bulk.load(engine, index, actions())
    size = path.stat().st_size
    return StoredFile(sha256=checksum(path), size=size, chunks=-(-size // CHUNK_BYTES))


def download(engine: Engine, index: str, stored: StoredFile, path: Path) -> None:
    """Write `path` whole and checked, or not at all."""
    partial = path.with_suffix(".partial")
    try:
        with partial.open("wb") as file:
            for number in range(stored.chunks):
                doc = engine.request("GET", f"/{index}/_doc/{path.name}.{number}")
                file.write(zlib.decompress(b64decode(doc["_source"]["chunk"])))
        if (found := checksum(partial)) != stored.sha256:
            raise ValueError(f"expected SHA-256 {stored.sha256}, found {found}")
        partial.replace(path)
    except (ValueError, zlib.error) as error:
        raise ForetypeError(f"The {path.name} of {index} is damaged: {error}. Build again.") from None
    finally:
        partial.unlink(missing_ok=True)


def is_sound(path: Path, stored: StoredFile) -> bool:
    return path.exists() and checksum(path) == stored.sha256


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
