"""What a node holds of a version."""

from pathlib import Path

from core import scopes
from core.index.manifest import Manifest
from core.index.store import read_store
from core.scopes import ScopedTable, ScopeIndex
from core.table import Table
from typo import vocabulary
from typo.readings import Speller
from typo.scoped import ScopedVocabulary
from typo.vocabulary import Vocabulary


class Loaded:
    def __init__(self, manifest: Manifest, folder: Path) -> None:
        self.manifest = manifest
        self.table = Table(folder / "table", whole=manifest.public.whole)
        self.speller = Speller(
            Vocabulary(*read_store(folder / "vocabulary", *vocabulary.SECTIONS)), manifest.top_word
        )
        self._private = Table(folder / "private", whole=manifest.private.whole)
        indexed = "scopes" in manifest.files
        self.scope_index = ScopeIndex(*read_store(folder / "scopes", *scopes.SECTIONS)) if indexed else None
        self._private_words = read_store(folder / "scopes", *vocabulary.SECTIONS) if indexed else []

    def private_table(self, tags: tuple[str, ...]) -> ScopedTable:
        return ScopedTable(self._private, self.scope_index, tags)

    def private_speller(self, tags: tuple[str, ...]) -> Speller | None:
        """None if only the engine knows the private words."""
        if not self.scope_index:
            return None
        return Speller(
            ScopedVocabulary(self._private_words, self.scope_index.numbered(tags)), self.manifest.top_word
        )
