"""A file of entries, with the posting lists that find them. Public and private entries have one each."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from core.cache import Memo
from core.index.entries import Entry, parse_entry
from core.index.keys import text_key
from core.index.manifest import Part
from core.index.postings import Bitmap, PostingLists, Postings
from core.index.store import Lookups, Sections, Store

_SAMPLE = 500


class Segment:
    """The most popular entries of one part of a version: all of them, if `table_budget` allows.

    An entry that is left out ranks below every entry here, so the matches found here are always the best ones.
    """

    def __init__(self, store: Sections, part: Part, postings: Callable[[str], PostingLists]) -> None:
        self.store, self.part = store, part
        self.locales = set(part.locales)  # the global one, "", among them
        self._entries = store.section("entries")
        self.texts = postings("texts")  # by text key: the prefix table
        self.words = postings("words")  # by word key
        self.facets = postings("facets")  # by `name:value`
        self.popularity = Memo(partial(_popularity, self._entries)).__getitem__

    def entry(self, rank: int) -> Entry:
        return parse_entry(self._entries.get(rank.to_bytes(4)) or b"")

    def entries(self) -> Iterator[Entry]:
        """By rank, in every locale."""
        return islice(self._entries_and_runs(), self.part.entries - self.part.runs)

    def sample(self) -> list[str]:
        """Its first texts, which show its languages."""
        return [entry.text for entry in islice(self._entries_and_runs(), _SAMPLE)]

    def _entries_and_runs(self) -> Iterator[Entry]:
        return (parse_entry(stored) for _, stored in self._entries.scan(b""))

    def spelled(self, locale: str, folded: str) -> Bitmap:
        """The entries that have just this text or alias."""
        return self.texts.exactly(text_key(locale, f"{folded} "))


def open_segment(path: Path, part: Part) -> Segment:
    store = Store(path)
    return Segment(store, part, partial(Postings, store))


def _popularity(entries: Lookups, rank: int) -> float:
    return parse_entry(entries.get(rank.to_bytes(4)) or b"").popularity
