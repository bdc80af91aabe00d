"""What a version says about itself. It is stored in the `_meta` of the version's index."""

from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel

from core.errors import ForetypeError
from core.folding import FOLD_VERSION

FORMAT = 1


class StoredFile(BaseModel):
    sha256: str
    size: int
    chunks: int


class Manifest(BaseModel):
    format: int = FORMAT
    fold_version: int = FOLD_VERSION
    created: datetime
    finished: bool = False  # an unfinished version is being built, or its build died
    sources: list[str] = []
    entries: int = 0
    table_entries: int = 0
    table_floor: float = 0.0  # the popularity of the last entry in the table
    top_word: float = 0.0  # the popularity of the first word in the vocabulary
    files: dict[str, StoredFile] = {}

    @classmethod
    def read(cls, index: str, stored: dict[str, Any]) -> Self:
        found = (stored.get("format"), stored.get("fold_version"))
        if found != (FORMAT, FOLD_VERSION):
            raise ForetypeError(
                f"{index} has format {found[0]} and fold version {found[1]}, but this Foretype reads "
                f"format {FORMAT} and fold version {FOLD_VERSION}. Upgrade Foretype."
            )
        return cls.model_validate(stored)
