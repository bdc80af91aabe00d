"""What a version says about itself. It is stored in the `_meta` of the version's index."""

from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel

from core.errors import ForetypeError
from core.folding import FOLD_VERSION
from core.settings import LiveOptions

FORMAT = 1
FILES = ("table", "private", "vocabulary", "scopes")  # the last only for a private table that is whole


class StoredFile(BaseModel):
    sha256: str
    size: int
    chunks: int


class Part(BaseModel):
    """The public entries of a version, or the private ones. Each has a table of its own."""

    entries: int = 0
    in_table: int = 0
    floor: float = 0.0  # the popularity of the last entry in the table

    @property
    def whole(self) -> bool:
        return self.in_table == self.entries


class Check(BaseModel):
    name: str
    passed: bool
    detail: str


class Manifest(BaseModel):
    format: int = FORMAT
    fold_version: int = FOLD_VERSION
    created: datetime
    finished: bool = False  # an unfinished version is being built, or its build died
    sources: list[str] = []
    needs_token: bool = False
    private_searches: bool = False  # whether its events may never become public suggestions or trends
    options: LiveOptions = LiveOptions()
    entries: int = 0  # not counting their copies on other shelves, as the parts do
    total: float = 0.0  # the popularity of all public entries together
    public: Part = Part()
    private: Part = Part()
    locales: set[str] = set()  # the shelves of languages and regions
    top_word: float = 0.0  # the popularity of the first word in the vocabulary
    every_word: bool = False  # whether the vocabulary is within its cap
    checks: list[Check] = []
    files: dict[str, StoredFile] = {}

    @property
    def documents(self) -> int:
        """How many its index holds."""
        return self.public.entries + self.private.entries + sum(file.chunks for file in self.files.values())

    @classmethod
    def read(cls, index: str, stored: dict[str, Any]) -> Self:
        found = (stored.get("format"), stored.get("fold_version"))
        if found != (FORMAT, FOLD_VERSION):
            raise ForetypeError(
                f"{index} has format {found[0]} and fold version {found[1]}, but this Foretype reads "
                f"format {FORMAT} and fold version {FOLD_VERSION}. Upgrade Foretype."
            )
        return cls.model_validate(stored)
