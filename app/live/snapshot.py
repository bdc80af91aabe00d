"""What this node last served, so that it can start again while the engine is away or has lost it."""

import hashlib
import uuid
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from core.index.manifest import Manifest
from core.rules import Rules, StoredRules
from engine.client import Engine

_SPARE_BYTES = 256 << 10  # room in the file for the blocks that are made while the disk is full


class KnownRules(BaseModel, frozen=True):
    """What a node knows of a collection, whichever version is live."""

    rules: StoredRules = Rules()
    changed: float = 0.0  # the engine's time of the latest change to the rules that this node has seen
    dropped: float = 0.0  # and of the latest `foretype drop`


class Served(KnownRules, frozen=True):
    """A collection with the version that this node has on disk."""

    index: str
    manifest: Manifest


class _File(BaseModel):
    format: int = Field(1, ge=1, le=1)
    collections: dict[str, Served] = {}


class Snapshot:
    """One file in the home, for each engine and index prefix."""

    def __init__(self, engine: Engine) -> None:
        name = hashlib.sha256(repr(sorted(engine.urls)).encode()).hexdigest()[:12]
        self._path = engine.settings.folder("snapshots") / f"{engine.prefix}.{name}.json"

    def read(self) -> dict[str, Served]:
        try:
            return _File.model_validate_json(self._path.read_bytes()).collections
        except (FileNotFoundError, ValidationError):
            return {}

    def write(self, collections: Mapping[str, Served]) -> None:
        """If this raises, there is no snapshot. An old one would bring back text that was blocked since."""
        content = _File(collections=dict(collections)).model_dump_json().encode()
        try:
            _replace(self._path, content + b" " * _SPARE_BYTES)
        except OSError:
            try:
                with self._path.open("r+b", buffering=0) as file:  # In place, it needs no free space.
                    file.write(content.ljust(self._path.stat().st_size))
                if self.read().keys() != collections.keys():  # It was cut short.
                    raise
            except OSError:
                self._path.unlink(missing_ok=True)
                raise


def _replace(path: Path, content: bytes) -> None:
    partial = path.with_suffix(f".{uuid.uuid4().hex}")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
