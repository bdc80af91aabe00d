"""What one query may see of each segment."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, filterfalse

from msgspec import Struct
from pyroaring import BitMap

from core.cache import Memo
from core.index.keys import LOCALE, SCOPE, facet_key, term_keys, text_key, twice_keys
from core.index.manifest import Manifest
from core.index.postings import TOP_K, Bitmap, bytes_of
from core.index.segment import Segment
from core.text.terms import Term
from suggest.profile import PROFILE
from suggest.query import Filters
from suggest.score import Costs
from typo.lattice import Lattices
from typo.private import PrivateVocabulary
from typo.speller import Speller

_VISIBLE_SEGMENT_BYTES = 6_000
_VIEW_BYTES = 300


class VisibleSegment(Struct, gc=False):
    """A segment as one caller sees it."""

    segment: Segment
    lattices: Lattices
    visible: Bitmap | None = None  # None stands for all entries
    scopes: tuple[str, ...] = ()  # if its entries are private


class View(Struct, gc=False):
    """One ranked list of one segment, less what the query may not see. Every restriction is a bitmap."""

    segment: Segment
    lattices: Lattices
    accepted: Bitmap | None  # by locale, scope and filters; None stands for all entries
    hidden: Bitmap  # blocked, deleted or replaced
    scopes: tuple[str, ...] = ()  # if its entries are private
    locale: str = ""
    scale: float = 0.0  # added to a popularity, so that a locale's are on the scale of the global ones
    costs: Costs = ()

    def completions(self, folded: str) -> Iterator[int]:
        """The entries with a text or alias that starts so, best first."""
        key, accepted, hidden = text_key(self.locale, folded), self.accepted, self.hidden
        first = self.segment.texts.first(key)
        ranks: Iterator[int] = iter(first) if accepted is None else filter(accepted.__contains__, first)
        if hidden:
            ranks = filterfalse(hidden.__contains__, ranks)
        return chain(ranks, self._completions_after(key, first[-1])) if len(first) == TOP_K else ranks

    def _completions_after(self, key: str, rank: int) -> Iterator[int]:
        yield from self.allowed(self.segment.texts.starting(key)).iter_equal_or_larger(rank + 1)

    def holding(self, terms: Sequence[Term]) -> Bitmap:
        """The entries that hold every term. They may yet be blocked, or not accepted."""
        keys = [key for term in terms for key in term_keys(term)]
        holders = self.segment.words.under_all(keys)
        if holders and len(terms) > 1 and (twice := twice_keys(terms)):
            return holders & self.segment.words.under_all(twice)
        return holders

    def allowed(self, entries: Bitmap) -> Bitmap:
        entries = entries if self.accepted is None else entries & self.accepted
        return entries - self.hidden if self.hidden else entries

    @property
    def speller(self) -> Speller:
        return self.lattices.speller


def visible_by_scopes(
    segment: Segment, top_word: float, within: Bitmap | None = None
) -> Memo[tuple[str, ...], VisibleSegment]:
    """The segment as each set of scopes sees it."""
    part = partial(_visible_part, segment, top_word, within)
    return Memo(part, lambda one: _VISIBLE_SEGMENT_BYTES + bytes_of(one.visible))


def size_of(views: list[View]) -> int:
    return sum(_VIEW_BYTES + bytes_of(view.accepted) for view in views)


def _visible_part(
    segment: Segment, top_word: float, within: Bitmap | None, scopes: tuple[str, ...]
) -> VisibleSegment:
    in_scopes = _with_any(segment, [f"{SCOPE}:{tag}" for tag in scopes])
    visible = in_scopes if within is None else in_scopes & within
    speller = Speller(PrivateVocabulary(segment, visible), top_word)
    return VisibleSegment(segment, Lattices(speller, segment.words), visible, scopes)


def views_of(
    manifest: Manifest,
    parts: Sequence[VisibleSegment],
    locales: Iterable[str],
    filters: Filters,
    hidden: Bitmap,
) -> list[View]:
    """The most specific locale first. The last view of each segment is its global list."""
    known = [locale for locale in locales if locale in manifest.locale_totals]
    views = []
    for locale in (*known, ""):
        scale = manifest.total - manifest.locale_totals[locale] if locale else 0.0
        costs = (("other locale", PROFILE.other_locale),) if known and locale != known[0] else ()
        for part in parts:
            segment, accepted = part.segment, part.visible
            for values in (
                *filters,
                *([[f"{LOCALE}:{locale}"]] if len(segment.locales) > 1 or locale else ()),
            ):
                with_any = _with_any(segment, values)
                accepted = with_any if accepted is None else accepted & with_any
            views.append(View(segment, part.lattices, accepted, hidden, part.scopes, locale, scale, costs))
    return views


def _with_any(segment: Segment, values: Sequence[str]) -> Bitmap:
    bitmaps = [segment.facets.exactly(facet_key(value)) for value in values]
    return bitmaps[0] if len(bitmaps) == 1 else BitMap.union(BitMap(), *bitmaps)
