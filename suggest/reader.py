"""A version's files, and what one query may see of them."""

from collections.abc import Iterator, Sequence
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
from typo.lattice import Lattices
from typo.private import PrivateVocabulary
from typo.vocabulary import Vocabulary

_CACHED_CALLERS = 64  # They share as much memory for their caches as the public has.
_CACHED_WORDS = 16_000
_LATTICE_BYTES = 24 << 20


class View(Struct, gc=False):
    """One ranked list of one segment, less what the query may not see. Every restriction is a bitmap."""

    segment: Segment
    lattices: Lattices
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

    def holding(self, terms: Sequence[Term]) -> Bitmap:
        """The entries that hold every term. They may yet be blocked, or not accepted."""
        keys = [key for term in terms for key in term_keys(term)]
        holders = self.segment.words.under_all(keys)
        if holders and len(terms) > 1 and (twice := twice_keys(terms)):
            return holders & self.segment.words.under_all(twice)
        return holders

    def allowed(self, entries: Bitmap) -> Bitmap:
        entries = entries if self.accepted is None else entries & self.accepted
        return entries - self.blocked if self.blocked else entries

    @property
    def speller(self) -> Speller:
        return self.lattices.speller


class Reader:
    """A version's segments, memory-mapped. It holds only caches of its own, and threads may share it."""

    def __init__(self, manifest: Manifest, folder: Path) -> None:
        self.manifest = manifest
        self.is_whole = (
            manifest.public.whole and manifest.private.whole
        )  # If so, no entry is left to the engine.
        self.public = Segment(Store(folder / "table"), manifest.public)
        self.private = (
            Segment(Store(folder / "private"), manifest.private) if manifest.private.entries else None
        )
        self.speller = Speller(Vocabulary(self.public.store), manifest.top_word, _CACHED_WORDS)
        self._lattices = Lattices(self.speller, self.public.words, _LATTICE_BYTES)
        self._for_caller = lru_cache(_CACHED_CALLERS)(partial(_for_caller, manifest.top_word))

    def views(self, query: Query, blocked: Bitmap) -> list[View]:
        """The most specific locale first. The last view of each segment is its global list."""
        manifest = self.manifest
        if not (
            query.scopes or query.locales or query.filters or manifest.public.has_locales
        ):  # most keystrokes
            return [View(self.public, self._lattices, None, blocked)]
        sides: list[tuple[Segment, tuple[str, ...], Bitmap | None, Lattices]] = [
            (self.public, (), None, self._lattices)
        ]
        if self.private and query.scopes:
            sides.append((self.private, query.scopes, *self._for_caller(self.private, query.scopes)))
        locales = [locale for locale in query.locales if locale in manifest.locale_totals]
        views = []
        for locale in (*locales, ""):
            scale = manifest.total - manifest.locale_totals[locale] if locale else 0.0
            costs = (("other locale", PROFILE.other_locale),) if locales and locale != locales[0] else ()
            for segment, scopes, accepted, lattices in sides:
                for values in (
                    *query.filters,
                    *([[f"{LOCALE}:{locale}"]] if segment.part.has_locales else ()),
                ):
                    with_any = _with_any(segment, values)
                    accepted = with_any if accepted is None else accepted & with_any
                views.append(View(segment, lattices, accepted, blocked, scopes, locale, scale, costs))
        return views

    def find(self, text: str) -> Entry | None:
        """The public entry with that text, however rare it is."""
        alike = map(self.public.entry, self.public.spelled("", fold(text)))
        return next((entry for entry in alike if identity(entry.text) == identity(text)), None)


def _for_caller(top_word: float, private: Segment, scopes: tuple[str, ...]) -> tuple[Bitmap, Lattices]:
    visible = BitMap.union(
        BitMap(), NOTHING, *(private.facets.exactly(facet_key(f"{SCOPE}:{tag}")) for tag in scopes)
    )
    speller = Speller(PrivateVocabulary(private, visible), top_word, _CACHED_WORDS // _CACHED_CALLERS)
    return visible, Lattices(speller, private.words, _LATTICE_BYTES // _CACHED_CALLERS)


def _with_any(segment: Segment, values: Sequence[str]) -> Bitmap:
    bitmaps = [segment.facets.starting(facet_key(value)) for value in values]
    return bitmaps[0] if len(bitmaps) == 1 else BitMap.union(BitMap(), *bitmaps)
