"""What changes a version's answers without a rebuild: blocks, pins and trends."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from pyroaring import BitMap

from core.index.entries import Entry
from core.index.keys import keys_in_a_row
from core.index.postings import Bitmap
from core.index.segment import Segment
from core.index.shortlist import Shortlist
from core.rules import Rules
from core.text.folding import fold
from core.text.words import placed_words
from core.trends import Trend
from suggest.reader import Reader


class Overlays:
    """A collection's rules and trends, worked out against one version. Making one is slow, and using it is quick."""

    def __init__(
        self, reader: Reader, rules: Rules, trends: Sequence[Trend] = (), blocked: Bitmap | None = None
    ) -> None:
        """`blocked` may come from other overlays with the same reader and rules."""
        self.rules, manifest = rules, reader.manifest
        self.blocked = _blocked(reader, rules) if blocked is None else blocked
        self.trends: list[Entry] = []
        # Checked here as well as where trends are found, since the version may have changed since.
        for trend in trends if manifest.shows_trends else ():
            entry = reader.find(trend.text) or (bare_entry(trend.text) if manifest.has_searches else None)
            if entry and not rules.blocks_entry(entry.text, entry.aliases):
                # It ranks as if it had its share of the window in the version.
                self.trends.append(replace(entry, popularity=manifest.total + trend.share))
        self.trending = Shortlist([entry.text for entry in self.trends])


def bare_entry(text: str) -> Entry:
    """For a text that the version does not hold."""
    return Entry(-1, text, 0.0)


def _blocked(reader: Reader, rules: Rules) -> Bitmap:
    blocked = BitMap()
    for segment in filter(None, (reader.public, reader.private)):
        for rank in BitMap.union(
            BitMap(), BitMap(), *_holders(segment, rules, ["", *reader.manifest.locale_totals])
        ):
            entry = segment.entry(rank)
            if rules.blocks_entry(entry.text, entry.aliases):
                blocked.add(rank)
    return blocked


def _holders(segment: Segment, rules: Rules, locales: list[str]) -> Iterator[Bitmap]:
    """The entries that each block may stop."""
    for text in (*rules.blocks, *rules.exact):
        if words := [word.text for word in placed_words(fold(text))]:
            first, *others = keys_in_a_row(words, is_open=False)
            holders = segment.words.exactly(first)
            for key in others:
                holders = holders & segment.words.exactly(key) if holders else holders
            yield holders
        else:
            yield from (segment.spelled(locale, fold(text)) for locale in locales)
