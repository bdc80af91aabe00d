"""A version's files."""

from functools import cached_property
from pathlib import Path

from core.index.manifest import LEDGER, LISTS_VERSION, READY_LISTS, Manifest
from core.index.segment import open_segment
from core.index.store import Store
from core.ledger.file import LedgerFile
from core.safety.screen import Screen
from suggest.views import VisibleSegment, visible_by_scopes
from typo.lattice import Lattices
from typo.speller import Speller
from typo.vocabulary import Vocabulary


class Reader:
    """A version's segments, memory-mapped. It holds only caches of its own, and threads may share it."""

    def __init__(self, manifest: Manifest, folder: Path) -> None:
        self.manifest = manifest
        # If so, no entry is left to the engine.
        self.has_every_entry = manifest.public.is_complete and manifest.private.is_complete
        self.public = open_segment(folder / "table", manifest.public)
        self.private = (
            open_segment(folder / "private", manifest.private) if manifest.private.entries else None
        )
        self.segments = [segment for segment in (self.public, self.private) if segment]
        has_lists = manifest.lists_version == LISTS_VERSION
        self.ready_lists = Store(folder / READY_LISTS).section(READY_LISTS) if has_lists else None
        self.ledger = LedgerFile(folder / LEDGER) if (folder / LEDGER).exists() else None
        self.speller = Speller(Vocabulary(self.public.store), manifest.top_word)
        self._public_part = VisibleSegment(self.public, Lattices(self.speller, self.public.words))
        self._private_by_scopes = visible_by_scopes(self.private, manifest.top_word) if self.private else None

    @cached_property
    def screen(self) -> Screen:
        """The filters, for the texts that are made while it serves: trends and composed suggestions."""
        return Screen(self.manifest.options, self.public.sample(), self.manifest.vouched)

    def visible_segments(self, scopes: tuple[str, ...]) -> list[VisibleSegment]:
        if scopes and self._private_by_scopes is not None:
            return [self._public_part, self._private_by_scopes[scopes]]
        return [self._public_part]
