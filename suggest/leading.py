"""What goes before the ranked suggestions: the pins, and then the caller's history."""

from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from core.index.entries import Entry
from core.index.shortlist import Shortlist
from core.merchandising import Pin
from core.text.folding import identity
from suggest.overlays import Overlays, bare_entry, takes_searches
from suggest.profile import PROFILE
from suggest.query import Query
from suggest.score import Candidate, Slot, Suggestion


class Leading:
    """Finds the entry for each. A text that is no entry counts as a search."""

    def __init__(self, ranked: list[Suggestion], overlays: Overlays, query: Query, folded: str) -> None:
        self._overlays, self._query, self._folded = overlays, query, folded
        self._answered = [one.entry for one in ranked if one.origin.startswith("engine")]

    def candidates(self, pins: list[Pin], history: Shortlist | None) -> Iterator[Candidate]:
        yield from self._placed(map(self._pinned, pins), "pinned")
        if history:
            places = (place for place, _ in history.matching(self._folded))
            searched = (self._searched(history.texts[place], history.picks[place]) for place in places)
            yield from islice(self._placed(searched, "history"), PROFILE.history_places)

    def _pinned(self, pin: Pin) -> Entry | None:
        if pin.id:
            answered = (one for one in self._answered if one.id == pin.id)
            entry = self._overlays.with_id(pin.id, self._query) or next(answered, None)
        elif entry := self._entry(pin.text):
            if entry.text != pin.text:
                entry = replace(
                    bare_entry(pin.text), data=entry.data, variant=entry.variant, row_id=entry.row_id
                )
        elif takes_searches(self._query.filters) and self._overlays.may_pin_as_text(pin.text):
            entry = bare_entry(pin.text)
        links = {name: link for name, link in (("url", pin.url), ("image", pin.image)) if link}
        return replace(entry, data=(entry.data or {}) | links) if entry and links else entry

    def _searched(self, text: str, picked: str) -> Entry | None:
        overlays, query = self._overlays, self._query
        if overlays.rules.blocks_text(text):
            return None
        if entry := self._entry(text, picked):
            return entry
        # Under a filter, a product that was picked does not pass for a search.
        may_stand_alone = not query.filters if picked else takes_searches(query.filters)
        return bare_entry(text) if may_stand_alone and not overlays.is_withdrawn(text, query.scopes) else None

    def _entry(self, text: str, picked: str = "") -> Entry | None:
        same = (one for one in self._answered if identity(one.text) == identity(text))
        answered = (one for one in same if not picked or picked in (one.reference, one.row_id))
        return self._overlays.find(text, self._query, picked) or next(answered, None)

    def _placed(self, entries: Iterable[Entry | None], slot: Slot) -> Iterator[Candidate]:
        for entry in filter(None, entries):
            yield Candidate(
                entry, slot, entry.popularity, (), entry.popularity, self._folded, "overlay", slot
            )
