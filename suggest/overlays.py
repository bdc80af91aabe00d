"""What changes a version's answers without a rebuild: puts and deletes, blocks, pins and trends."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from msgspec.structs import replace

from core.cache import Memo
from core.index.entries import Entry
from core.index.keys import facet_key, spellings
from core.index.postings import TOP_K, Bitmap
from core.index.segment import Segment
from core.index.shortlist import Shortlist
from core.ledger.marks import ANY_SCOPE, marks_in
from core.rules import Pin, Rules, pins_by_typed
from core.text.folding import fold, identity
from core.trends import Trend
from suggest.blocked import blocked_entries
from suggest.changes import Changes
from suggest.query import Filters, Query
from suggest.reader import Reader
from suggest.stock import is_stocked
from suggest.views import View, size_of, views_of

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
        known = (earlier.rules, earlier.changes, earlier.blocked) if earlier else None
        self.blocked: Bitmap = blocked_entries(reader, rules, changes, known)
        self.hidden = self.blocked | changes.replaced
        # The only entry that held some search's words may have gone since the build.
        needs_stock = manifest.has_catalogue and (manifest.has_searches or manifest.has_messages)
        self.may_lack_stock = needs_stock and bool(self.hidden) and manifest.public.is_complete
        self._views = Memo(partial(_views, reader, changes, self.hidden), size_of)
        self.waiting_changes = max(changes.position.changes - manifest.position.changes, 0)
        self.private_searches = manifest.has_private_searches(changes.position)

        self.pins: list[Pin] = [pin for pin in rules.pins_at(now) if not rules.blocks_text(pin.text)]
        self.pinned: dict[str, list[str]] = (
            earlier.pinned if earlier and earlier.pins == self.pins else pins_by_typed(self.pins)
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
        return self._views[query.scopes, query.locales, query.filters]

    def find(self, text: str, query: Query = _ANYONE) -> Entry | None:
        """The best entry with that text that the query may see, however rare it is."""
        views = (view for view in self.views(query) if not view.locale)
        found = (entry for view in views for entry in _named(view.segment, text, view.allowed))
        return max(found, key=lambda entry: entry.popularity, default=None)

    def has_value(self, value: str, scopes: tuple[str, ...]) -> bool:
        """Whether an entry that those scopes may see has that value of a facet."""
        views = self.views(Query("", scopes=scopes))
        return any(view.allowed(view.segment.facets.exactly(facet_key(value))) for view in views)

    def hidden_entry(self, text: str) -> Entry | None:
        """A public entry with that text that is blocked, or was deleted or replaced."""
        segments = (self.reader.public, self.changes.public) if self.hidden else ()
        return next((one for segment in segments for one in _named(segment, text, self.hidden.__and__)), None)

    def is_withdrawn(self, text: str, scopes: Sequence[str] = ()) -> bool:
        """Whether a row with that text was taken from the public or from those scopes, at any time."""
        waiting, held = self.changes.ledger.marks, self.reader.ledger
        if not (waiting or (held and held.has_marks)):
            return False
        return any(
            mark in waiting or (held and held.has_mark(mark)) for mark in marks_in(("", *scopes), text)
        )

    def may_pin_as_text(self, text: str) -> bool:
        """For a pin whose text is no entry that the caller sees. It must not give a private or withdrawn one away."""
        forms, built, put = spellings(text), self.reader.private, self.changes.private
        is_built = built and any(built.spelled("", form) for form in forms)
        is_put = any(put.spelled("", form) & self.changes.private_numbers for form in forms)
        return not (is_built or is_put or self.is_withdrawn(text, [ANY_SCOPE]))

    def trend_entry(self, place: int, query: Query) -> Entry | None:
        """What stands for a trend in a list, if anything does."""
        if query.filters:
            return self._trend_entry(self.trends[place], Query("", filters=query.filters))
        if place not in self._trend_entries:
            self._trend_entries[place] = self._trend_entry(self.trends[place], _ANYONE)
        return self._trend_entries[place]

    def may_alter_list(self, typed: str) -> bool:
        """Whether a pin, a trend or a lack of stock may have a say in the list for that folded text."""
        return typed in self.pinned or self.trending.has_match(typed) or self.may_lack_stock

    def gives_same_public_replies(self, other: "Overlays") -> bool:
        """Whether they differ only for callers with a token."""
        return (
            self.rules is other.rules
            and (self.pins, self.trends, self.hidden) == (other.pins, other.trends, other.hidden)
            and self.changes.public_numbers == other.changes.public_numbers
            and len(self.changes.ledger.marks) == len(other.changes.ledger.marks)
            and (self.changes is other.changes or (self.reader.has_every_entry and not self.pins))
        )

    def _trend_entry(self, trend: Trend, query: Query) -> Entry | None:
        manifest = self.reader.manifest
        entry = self.find(trend.text, query)
        is_gone = self.hidden_entry(trend.text) or self.is_withdrawn(trend.text)
        if not (entry or is_gone or query.filters) and manifest.has_searches:
            entry = bare_entry(trend.text)
        if manifest.has_catalogue and not is_stocked(self.views(query), trend.text):
            return None
        # It ranks as if it had its share of the window in the version.
        return entry and replace(entry, popularity=manifest.total + trend.share)


def bare_entry(text: str) -> Entry:
    """For a text that the version does not hold."""
    return Entry(-1, text, 0.0)


def _views(
    reader: Reader, changes: Changes, hidden: Bitmap, key: tuple[tuple[str, ...], tuple[str, ...], Filters]
) -> list[View]:
    scopes, locales, filters = key
    return views_of(
        reader.manifest,
        reader.visible_segments(scopes) + changes.visible_segments(scopes),
        locales,
        filters,
        hidden,
    )


def _named(segment: Segment, text: str, among: Callable[[Bitmap], Bitmap]) -> Iterator[Entry]:
    alike = map(segment.entry, islice(among(segment.spelled("", fold(text))), TOP_K))
    return islice((entry for entry in alike if identity(entry.text) == identity(text)), 1)
