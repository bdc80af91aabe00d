"""What the callers with one set of scopes see at one moment. Nothing in it depends on any other scope."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial, reduce
from operator import and_

from core.cache import Cache
from core.index.entry_set import EntrySet
from core.index.filters import Filters, about_products
from core.index.keys import COUNTED, SCOPE
from core.index.names import RUNS, SEARCH
from core.index.scan import View
from core.index.segment import Segment, bytes_of
from suggest.boosts import Boosts
from suggest.columns import Columns
from suggest.holders import listed
from suggest.kernel.lookup import complete
from suggest.kernel.rewrites import Order
from suggest.kernel.top import Top
from suggest.profile import PROFILE
from suggest.reader import Reader
from suggest.score import Costs
from suggest.stock import Stock
from suggest.thesaurus import Thesaurus
from typo.speller import Speller
from typo.vocabulary import Vocabulary

Hidden = Mapping[Segment, EntrySet]  # the entries that are blocked, deleted or replaced

_OF_SEARCHES = Order(
    PROFILE.no_completion, PROFILE.inner, PROFILE.any_order, PROFILE.other_words, PROFILE.guess_inside
)
_SIGHT_BYTES, _VIEW_BYTES = 8_000, 300


class Sight:
    """The visible entries, their words, and how they are ranked."""

    def __init__(
        self,
        reader: Reader,
        segments: Sequence[Segment],
        hidden: Hidden,
        thesaurus: Thesaurus,
        boosts: Boosts,
        scopes: tuple[str, ...],
    ) -> None:
        self._manifest, self._hidden, self.options = reader.manifest, hidden, reader.manifest.options
        self._segments = [one for one in segments if scopes or not one.is_private]
        self._scopes, self._boosts, self.has_boosts = scopes, boosts, bool(boosts.rules)
        values = [f"{SCOPE}:{tag}" for tag in scopes]
        self._in_scope = {one: one.having(*values) for one in self._segments if one.is_private}
        self.everything = self._views_in("", ())  # the global list, with no filter
        self.runs = [
            View(one, one.having(*values) if one.is_private else None, None, scopes * one.is_private, RUNS)
            for one in reader.runs
            if scopes or not one.is_private
        ]
        vocabulary = Vocabulary([*self.everything, *map(View, thesaurus.words)], reader.dictionary)
        self.columns = Columns(
            Speller(vocabulary, reader.never_corrected, is_on=self.options.corrections), thesaurus.synonyms
        )
        self._stock = Stock(self.columns, reader.last_holders)
        # The only entry that held some search's words may have gone since the build.
        is_all_here = reader.has_every_entry or (self._manifest.public.is_complete and not scopes)
        self.checks_stock = self._manifest.has_catalogue and bool(hidden) and is_all_here
        self._views: Cache[list[View]] = Cache()

    def views(self, locales: tuple[str, ...] = (), filters: Filters = ()) -> list[View]:
        """The most specific locale first, and the global list last."""
        if (views := self._views.get((locales, filters))) is None:
            views = self._views_for(locales, filters)
            self._views.put((locales, filters), views, _size_of(views))
        return views

    def lists(self, locales: tuple[str, ...]) -> list[tuple[str, float, Costs]]:
        """Each locale that has entries, with what puts its best one level with the global best, and its costs."""
        known = {locale: best for locale in locales if (best := self._best_in(locale)) is not None}
        top = (self._best_in("") or 0.0) if known else 0.0
        return [
            (locale, top - best, (("other locale", PROFILE.other_locale),) if place else ())
            for place, (locale, best) in enumerate([*known.items(), ("", top)])
        ]

    def is_stocked(self, text: str, filters: Filters = ()) -> bool:
        return self._stock.has(listed(self.views((), filters)) if filters else self._listed, text)

    @cached_property
    def entries(self) -> int:
        """How many the global list has."""
        return sum(len(view.allowed(~EntrySet(view.segment.size))) for view in self.everything)

    @cached_property
    def order(self) -> Order:
        """The costs of order suit the best entries, which are either searches or titles."""
        best = Top(PROFILE.sampled_entries)
        complete(best, self.everything, "")
        if not (texts := [hit.text for hit in best.hits]):
            return _OF_SEARCHES
        has_capitals = 2 * sum(text != text.lower() for text in texts) > len(texts)
        least_words = PROFILE.capitalized_title_words if has_capitals else PROFILE.title_words
        if (
            sum(text.count(" ") + 1 for text in texts) < least_words * len(texts)
            and not self._manifest.has_catalogue
        ):
            return _OF_SEARCHES
        fall = best.hits[len(texts) // 5].popularity - best.hits[-1].popularity
        scale = min(max(fall, PROFILE.title_scale[0]), PROFILE.title_scale[1])
        costs = PROFILE.title_no_completion, PROFILE.inner, PROFILE.any_order, PROFILE.other_words
        no_completion, inner, any_order, other_words = (scale * cost for cost in costs)
        return Order(no_completion, inner, any_order, other_words, 0, PROFILE.accessory)

    @property
    def has_titles(self) -> bool:
        return self.order is not _OF_SEARCHES

    @property
    def size(self) -> int:
        """In bytes. Its caches count for themselves."""
        return _SIGHT_BYTES + _size_of(self.everything)

    def product_filters(self, filters: Filters) -> Filters:
        """With a catalogue, a request for just searches gets those that lead to a product which meets these."""
        return about_products(filters) if self._manifest.has_catalogue and (SEARCH,) in filters else ()

    def _views_for(self, locales: tuple[str, ...], filters: Filters) -> list[View]:
        of_products = self.product_filters(filters)
        own = tuple(one for one in filters if one not in of_products)
        views = [
            view
            for locale, scale, costs in self.lists(locales)
            for view in self._boosts.applied(self._views_in(locale, own, scale, costs))
        ]
        for view in views if self.checks_stock or of_products else ():
            if searches := view.segment.having(COUNTED):
                products = listed(self._views_in("", of_products)) if of_products else self._listed
                view.checked, view.check = searches, partial(self._stock.has_entry, products)
        return views

    @cached_property
    def _listed(self) -> list[View]:
        return listed(self.everything)

    def _views_in(self, locale: str, filters: Filters, scale: float = 0.0, costs: Costs = ()) -> list[View]:
        views = []
        for segment in self._segments:
            if locale in segment.locales:
                limits = [self._in_scope.get(segment), segment.in_locale(locale)]
                limits += (segment.meeting(one) for one in filters)
                sets = [one for one in limits if one is not None]
                accepted, scopes = reduce(and_, sets) if sets else None, self._scopes * segment.is_private
                views.append(View(segment, accepted, self._hidden.get(segment), scopes, locale, scale, costs))
        return views

    def _best_in(self, locale: str) -> float | None:
        """The popularity of its best entry, if it has any. The files may have none of those in the engine."""
        complete(best := Top(1), self._views_in(locale, ()), "")
        if best.hits:
            return float(best.hits[0].popularity)
        public, private = self._manifest.public, self._manifest.private
        if not public.is_complete and locale in self._manifest.best:
            return self._manifest.best[locale]
        # Which locales the private entries have is not asked, since that would tell of other scopes.
        return 0.0 if self._scopes and not private.is_complete else None


def _size_of(views: list[View]) -> int:
    return sum(_VIEW_BYTES + bytes_of(view.accepted) for view in views)
