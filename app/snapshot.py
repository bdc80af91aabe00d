"""What this node last served, so that it can start again while the engine is away."""

import hashlib
import os
from collections.abc import Iterable

from pydantic import BaseModel, Field, ValidationError

from app.backend import Backend
from app.collection import Collection
from core.manifest import Manifest
from core.rules import Rules


class Served(BaseModel):
    index: str
    manifest: Manifest
    rules: Rules


class _File(BaseModel):
    format: int = Field(1, ge=1, le=1)
    collections: dict[str, Served] = {}


class Snapshot:
    def __init__(self, backend: Backend) -> None:
        engine = hashlib.sha256(repr(sorted(backend.engine.urls)).encode()).hexdigest()[:12]
        self._path = backend.settings.folder("snapshots") / f"{backend.engine.prefix}.{engine}.json"
        self._written: list[tuple[str, Rules]] | None = None

    def read(self) -> dict[str, Served]:
        try:
            return _File.model_validate_json(self._path.read_bytes()).collections
        except (FileNotFoundError, ValidationError):
            return {}

    def write(self, collections: Iterable[Collection]) -> None:
        served = {
            c.name: Served(index=c.index, manifest=c.loaded.manifest, rules=c.rules) for c in collections
        }
        state = [(one.index, one.rules) for one in served.values()]
        if state != self._written:
            partial = self._path.with_suffix(f".{os.getpid()}")
            partial.write_text(_File(collections=served).model_dump_json(), "utf-8")
            partial.replace(self._path)
            self._written = state
