"""What changes a version's answers without a rebuild: puts and deletes, rules and trends."""

from collections.abc import Container, Iterator, Sequence
from functools import partial
from itertools import islice
from operator import attrgetter

from msgspec.structs import replace

from core.cache import Memo
from core.index.entries import Entry
from core.index.filters import Filters, about_products, meets
from core.index.keys import spellings
from core.index.names import SEARCH
from core.index.scan import View
from core.index.segment import Segment
from core.index.shortlist import Shortlist
from core.ledger.marks import ANY_SCOPE, marks_in
from core.merchandising import Pin
from core.rules import Rules
from core.text.folding import fold, identity
from core.trends import Trend
from suggest.blocked import Blocked, blocked_entries
from suggest.boosts import Boosts
from suggest.changes import Changes
from suggest.pins import Pins
from suggest.query import Query
from suggest.reader import Reader
from suggest.sight import Sight
from suggest.thesaurus import Thesaurus

_NO_RULES = Rules()
_ANYONE = Query("")


class Overlays:
    """A collection's changes, rules and trends at one moment, worked out against one version."""

    def __init__(
        self,
        reader: Reader,
        rules: Rules = _NO_RULES,
        trends: Sequence[Trend] = (),
        changes: Changes | None = None,
        now: float = 0.0,
        earlier: "Overlays | None" = None,
    ) -> None:
        """With the `earlier` overlays of the same version, the work grows only with what differs."""
        self.reader, self.rules, manifest = reader, rules, reader.manifest
        self.changes = changes = Changes(reader) if changes is None else changes
        self.segments, self.composes = reader.segments + changes.segments, manifest.composes
        known = (earlier.rules, earlier.blocked) if earlier else (_NO_RULES, {})
        self.blocked: Blocked = blocked_entries(self.segments, rules, known)
        self.hidden = dict(changes.outdated)
        for segment, blocked in self.blocked.items():
            if blocked:
                self.hidden[segment] = self.hidden[segment] | blocked if segment in self.hidden else blocked
        self.thesaurus: Thesaurus = (
            earlier.thesaurus
            if earlier and earlier.thesaurus.live == rules.synonyms
            else Thesaurus(reader, rules.synonyms)
        )
        self.boosts = Boosts(rules.boosts)
        # By the scopes that a caller has.
        sights: Memo[tuple[str, ...], Sight] = Memo(
            partial(Sight, reader, self.segments, self.hidden, self.thesaurus, self.boosts),
            attrgetter("size"),
        )
        self.sight = sights.__getitem__
        self.waiting_changes = max(changes.position.changes - manifest.position.changes, 0)
        self.private_searches = manifest.has_private_searches(changes.position)

        pins = [pin for pin in rules.pins_at(now) if not rules.blocks_text(pin.text)]
        texts = list(map(self._text_of, pins))
        self.pins: Pins = (
            earlier.pins
            if earlier and earlier.pins.rules == pins and earlier.pins.texts == texts
            else Pins(pins, manifest.language, texts)
        )
        # Checked here as well as where trends are found, since the version may have changed since.
        self.shows_trends = manifest.options.trends and not self.private_searches
        self.trends = [one for one in trends if not rules.blocks_text(one.text)] if self.shows_trends else []
        texts = [trend.text for trend in self.trends]
        self.trending: Shortlist = (
            earlier.trending if earlier and earlier.trending.texts == texts else Shortlist(texts)
        )
        self._trend_entries: dict[int, Entry | None] = {}

    def views(self, query: Query) -> list[View]:
        return self.sight(query.scopes).views(query.locales, query.filters)

    def find(self, text: str, query: Query = _ANYONE, picked: str = "") -> Entry | None:
        """The best entry with that text that the query may see, however rare it is. `picked` says which one."""
        views = (view for view in self.views(query) if not view.locale)
        found = (entry for view in views for entry in _named(view.segment, text, view, picked))
        return max(found, key=lambda entry: entry.popularity, default=None)

    def with_id(self, row_id: str, query: Query = _ANYONE) -> Entry | None:
        """In the query's own locale, if it has one."""
        found = (
            (view.locale, view.segment.entry(number))
            for view in self.views(query)
            for number in view.segment.with_id(row_id)
            if number in view
        )
        return max(found, key=lambda one: (len(one[0]), one[1].popularity), default=("", None))[1]

    def _text_of(self, pin: Pin) -> str:
        """Only a public entry's text, or else typing on would give a private one away."""
        return entry.text if pin.id and (entry := self.with_id(pin.id)) else pin.text

    def has_value(self, value: str, scopes: tuple[str, ...]) -> bool:
        """Whether an entry that those scopes may see has that value of a facet."""
        return any(view.allowed(view.segment.having(value)) for view in self.sight(scopes).everything)

    def hidden_entry(self, text: str) -> Entry | None:
        """A public entry with that text that is blocked, or was deleted or replaced."""
        public = ((segment, hidden) for segment, hidden in self.hidden.items() if not segment.is_private)
        return next((one for segment, hidden in public for one in _named(segment, text, hidden)), None)

    def is_withdrawn(self, text: str, scopes: Sequence[str] = ()) -> bool:
        """Whether a row with that text was taken from the public or from those scopes, at any time."""
        waiting, held = self.changes.ledger.marks, self.reader.ledger
        if not (waiting or held.has_marks):
            return False
        return any(mark in waiting or held.has_mark(mark) for mark in marks_in(("", *scopes), text))

    def may_pin_as_text(self, text: str) -> bool:
        """For a pin whose text is no entry that the caller sees. It must not give a private or withdrawn one away."""
        is_private = any(
            number not in self.changes.outdated.get(segment, ()) or segment in self.reader.private
            for segment in self.segments
            for form in (spellings(text) if segment.is_private else ())
            for number in segment.spelled("", form)
        )
        return not (is_private or self.is_withdrawn(text, [ANY_SCOPE]))

    def trend_entry(self, place: int, query: Query) -> Entry | None:
        """What stands for a trend in a list, if anything does."""
        if query.filters:
            return self._trend_entry(self.trends[place], Query("", filters=query.filters))
        if place not in self._trend_entries:
            self._trend_entries[place] = self._trend_entry(self.trends[place], _ANYONE)
        return self._trend_entries[place]

    def _trend_entry(self, trend: Trend, query: Query) -> Entry | None:
        manifest = self.reader.manifest
        entry = self.find(trend.text, query)
        is_gone = self.hidden_entry(trend.text) or self.is_withdrawn(trend.text)
        if not (entry or is_gone) and manifest.has_searches and takes_searches(query.filters):
            entry = bare_entry(trend.text)
        if manifest.has_catalogue and not self.sight(()).is_stocked(
            trend.text, about_products(query.filters)
        ):
            return None
        # It ranks as if it had its share of the window in the version.
        return entry and replace(entry, popularity=manifest.total + trend.share)


def bare_entry(text: str) -> Entry:
    """For a text that the version does not hold."""
    return Entry(-1, text, 0.0, facets=[SEARCH])


def takes_searches(filters: Filters) -> bool:
    """Whether a text that is no entry meets them."""
    return not filters or meets(bare_entry(""), filters)


def _named(segment: Segment, text: str, among: Container[int], picked: str = "") -> Iterator[Entry]:
    """The best entry with that text, if there is one."""
    alike = (segment.entry(number) for number in segment.spelled("", fold(text)) if number in among)
    same = (entry for entry in alike if identity(entry.text) == identity(text))
    return islice((entry for entry in same if not picked or picked in (entry.reference, entry.row_id)), 1)
