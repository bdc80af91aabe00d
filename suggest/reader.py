"""A version's files."""

from functools import cached_property
from itertools import islice
from pathlib import Path

from core.cache import Cache
from core.index.arrays import read_arrays
from core.index.manifest import (
    DICTIONARY,
    LEDGER,
    PRIVATE,
    PRIVATE_RUNS,
    PUBLIC,
    PUBLIC_RUNS,
    VOCABULARY,
    Manifest,
)
from core.index.segment import Segment, entries_in
from core.ledger.file import LedgerFile
from core.safety.screen import Screen
from core.text.folding import fold
from core.text.words import placed_words
from typo.dictionary import Dictionary

_SAMPLE = 500


class Reader:
    """A version's segments, memory-mapped. It holds only caches of its own, and threads may share it."""

    def __init__(self, manifest: Manifest, folder: Path) -> None:
        def opened(kind: str) -> list[Segment]:
            names = (name for name in manifest.segments if name.rpartition("-")[0] == kind)
            return [
                Segment(read_arrays(folder / name), is_private=kind.startswith(PRIVATE)) for name in names
            ]

        self.manifest = manifest
        # If so, no entry is left to the engine.
        self.has_every_entry = manifest.public.is_complete and manifest.private.is_complete
        self.public, self.private = opened(PUBLIC), opened(PRIVATE)
        self.segments = self.public + self.private
        self.runs, self.vocabulary = opened(PUBLIC_RUNS) + opened(PRIVATE_RUNS), opened(VOCABULARY)
        self.has_every_word = all(one.has_every_spelling for one in self.public + self.vocabulary)
        self.needs_no_engine = self.has_every_entry and self.has_every_word
        self.dictionary = Dictionary(manifest.language, read_arrays(folder / DICTIONARY))
        self.never_corrected = {
            word.text for one in manifest.options.never_correct for word in placed_words(fold(one))
        }
        self.ledger = LedgerFile(folder / LEDGER)
        self.last_holders: Cache[tuple[Segment, int]] = Cache()  # for suggest/stock.py, from moment to moment

    @cached_property
    def screen(self) -> Screen:
        """The filters, for the texts that are made while it serves: trends and composed suggestions."""
        public = (segment for segment in self.public + self.runs if not segment.is_private)
        sample = [entry.text for entry in islice(entries_in(public), _SAMPLE)]
        return Screen(self.manifest.options, sample, self.manifest.vouched)
