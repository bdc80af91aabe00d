"""What a node holds of a version."""

from pathlib import Path

from core import scopes
from core.manifest import Manifest
from core.scopes import ScopedTable, ScopeIndex
from core.store import read_store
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
        self._index = None
        if "scopes" in manifest.files:
            self._index = ScopeIndex(*read_store(folder / "scopes", *scopes.SECTIONS))
            self._private_words = read_store(folder / "scopes", *vocabulary.SECTIONS)

    def private_table(self, tags: tuple[str, ...]) -> ScopedTable:
        return ScopedTable(self._private, self._index, tags)

    def private_speller(self, tags: tuple[str, ...]) -> Speller | None:
        """None if only the engine knows the private words."""
        if not self._index:
            return None
        return Speller(
            ScopedVocabulary(self._private_words, self._index.numbered(tags)), self.manifest.top_word
        )
