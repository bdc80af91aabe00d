"""A version's files, and what one query may see of them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path

from msgspec import Struct
from pyroaring import BitMap

from core.index.entries import Entry
from core.index.keys import facet_key, term_keys, text_key, twice_keys
from core.index.manifest import Manifest
from core.index.postings import NOTHING, TOP_K, Bitmap
from core.index.segment import LOCALE, SCOPE, Segment
from core.index.store import Store
from core.text.folding import fold, identity
from core.text.terms import Term
from suggest.profile import PROFILE
from suggest.query import Query
from suggest.score import Costs
from typo.choices import Speller
from typo.private import PrivateVocabulary
from typo.vocabulary import Vocabulary

_CACHED_CALLERS = 64


class View(Struct, gc=False):
    """One ranked list of one segment, less what the query may not see. Every restriction is a bitmap."""

    segment: Segment
    speller: Speller
    accepted: Bitmap | None  # by locale, scope and filters; None stands for all entries
    blocked: Bitmap
    scopes: tuple[str, ...] = ()  # if its entries are private
    locale: str = ""
    scale: float = 0.0  # added to a popularity, so that a locale's are on the scale of the global ones
    costs: Costs = ()

    def completions(self, folded: str) -> Iterator[int]:
        """The entries with a text or alias that starts so, best first."""
        key, accepted, blocked = text_key(self.locale, folded), self.accepted, self.blocked
        first = self.segment.texts.first(key)
        if accepted is None and not blocked:
            yield from first
        else:
            yield from (
                rank for rank in first if rank not in blocked and (accepted is None or rank in accepted)
            )
        if len(first) == TOP_K:
            yield from self.allowed(self.segment.texts.starting(key)).iter_equal_or_larger(first[-1] + 1)

    def under_all(self, keys: Iterable[str]) -> Bitmap:
        """The entries that have a word key starting with each of these. They may yet be blocked or not accepted."""
        smallest, *others = sorted(map(self.segment.words.starting, keys), key=len)
        for other in others:
            smallest = smallest & other if smallest else smallest
        return smallest

    def holding(self, terms: Sequence[Term]) -> Bitmap:
        return self.under_all([*(key for term in terms for key in term_keys(term)), *twice_keys(terms)])

    def allowed(self, entries: Bitmap) -> Bitmap:
        entries = entries if self.accepted is None else entries & self.accepted
        return entries - self.blocked if self.blocked else entries

    def popularity(self, rank: int) -> float:
        return self.segment.entry(rank).popularity + self.scale


class Reader:
    """A version's segments, memory-mapped. It holds only caches of its own, and threads may share it."""

    def __init__(self, manifest: Manifest, folder: Path) -> None:
        self.manifest = manifest
        self.public = Segment(Store(folder / "table"), manifest.public)
        self.private = (
            Segment(Store(folder / "private"), manifest.private) if manifest.private.entries else None
        )
        self.speller = Speller(Vocabulary(self.public.store), manifest.top_word)
        self._for_caller = lru_cache(_CACHED_CALLERS)(partial(_for_caller, manifest.top_word))

    def views(self, query: Query, blocked: Bitmap) -> list[View]:
        """The most specific locale first. The last view of each segment is its global list."""
        manifest = self.manifest
        sides: list[tuple[Segment, tuple[str, ...], Bitmap | None, Speller]] = [
            (self.public, (), None, self.speller)
        ]
        if self.private and query.scopes:
            sides.append((self.private, query.scopes, *self._for_caller(self.private, query.scopes)))
        locales = [locale for locale in query.locales if locale in manifest.locale_totals]
        views = []
        for locale in (*locales, ""):
            scale = manifest.total - manifest.locale_totals[locale] if locale else 0.0
            costs = (("other locale", PROFILE.other_locale),) if locales and locale != locales[0] else ()
            for segment, scopes, accepted, speller in sides:
                for values in (
                    *query.filters,
                    *([[f"{LOCALE}:{locale}"]] if segment.part.has_locales else ()),
                ):
                    with_any = _with_any(segment, values)
                    accepted = with_any if accepted is None else accepted & with_any
                views.append(View(segment, speller, accepted, blocked, scopes, locale, scale, costs))
        return views

    def find(self, text: str) -> Entry | None:
        """The public entry with that text, however rare it is."""
        alike = map(self.public.entry, self.public.spelled("", fold(text)))
        return next((entry for entry in alike if identity(entry.text) == identity(text)), None)


def _for_caller(top_word: float, private: Segment, scopes: tuple[str, ...]) -> tuple[Bitmap, Speller]:
    visible = BitMap.union(
        BitMap(), NOTHING, *(private.facets.exactly(facet_key(f"{SCOPE}:{tag}")) for tag in scopes)
    )
    return visible, Speller(PrivateVocabulary(private, visible), top_word)


def _with_any(segment: Segment, values: Sequence[str]) -> Bitmap:
    bitmaps = [segment.facets.starting(facet_key(value)) for value in values]
    return bitmaps[0] if len(bitmaps) == 1 else BitMap.union(BitMap(), *bitmaps)
