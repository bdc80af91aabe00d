"""What changes a version's answers without a rebuild: blocks, pins, the caller's history and trends."""

from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from app.activity.histories import History
from app.loaded import Loaded
from app.suggester import Query
from core.index.entries import Entry
from core.index.keys import make_key
from core.index.manifest import Manifest
from core.ranking import Allowed, Suggestion
from core.rules import Rules
from core.shortlist import Shortlist
from core.table import Table
from core.text.folding import fold, identity
from core.trends import PLACES, Trend

HISTORY_PLACES = 3

_ALLOWED, _BLOCKED = 1, 2  # 0 is not judged yet


def block_filter(rules: Rules, manifest: Manifest) -> Allowed | None:
    """Each entry is judged once, which costs a byte for each."""
    if not (rules.blocks or rules.exact):
        return None
    verdicts = bytearray(manifest.public.entries + manifest.private.entries)

    def allowed(entry: Entry) -> bool:
        if not (verdict := verdicts[entry.rank]):
            blocked = rules.blocks_entry(entry.text, entry.aliases)
            verdict = verdicts[entry.rank] = _BLOCKED if blocked else _ALLOWED
        return verdict == _ALLOWED

    return allowed


def held(table: Table, text: str) -> Entry:
    """The version's public entry for a text, or else a bare one with the rank -1."""
    alike = islice(table.find(make_key("", f"{fold(text)} ")).prefix, 20)
    return next(
        (one for one in alike if identity(one.text) == identity(text)), Entry(-1, text, 0, None, None)
    )


class Overlays:
    """Puts pins, history and trends into a version's list."""

    def __init__(self, loaded: Loaded, rules: Rules, trends: Sequence[Trend]) -> None:
        self._table, self._rules = loaded.table, rules
        manifest = loaded.manifest
        # Checked here as well as where trends are found, since the version may have changed since.
        rising = ((held(self._table, trend.text), trend.share) for trend in trends if manifest.shows_trends)
        # A trend ranks as if it had its share of the window in the version.
        self._trends = [
            replace(entry, popularity=manifest.total + share)
            for entry, share in rising
            if (entry.rank >= 0 or manifest.has_searches)
            and not rules.blocks_entry(entry.text, entry.aliases)
        ]
        self._trending = Shortlist([entry.text for entry in self._trends])

    def apply(
        self, found: list[Suggestion], query: Query, typed: str, history: History | None
    ) -> list[Suggestion]:
        if not (self._trends or self._rules.pins or history) or query.shelves[-1]:
            return found  # An overlay has no kind or repository, so a filter leaves it out.
        if matches := self._trending.matching(typed, max(int(query.size * PLACES), 1)):
            found = list(found)
            for place, inner in matches.items():
                _insert(Suggestion(self._trends[place], "trending", typed, "overlay", inner), found)
        if self._rules.pins or history:
            found = self._led(found, typed, history)
        return found[: query.size]

    def _led(self, found: list[Suggestion], typed: str, history: History | None) -> list[Suggestion]:
        """With the pins and then the caller's history in front."""
        first = [(text, "pinned") for text in self._rules.pinned(typed)]
        if history:
            texts = (history.texts[place] for place in history.shortlist.matching(typed, len(history.texts)))
            allowed = (text for text in texts if not self._rules.blocks_text(text))
            first += ((text, "history") for text in islice(allowed, HISTORY_PLACES))
        if not first:
            return found
        by_text = {identity(one.entry.text): one for one in reversed(found)}
        leading: dict[str, Suggestion] = {}
        for text, match in first:
            entry = one.entry if (one := by_text.get(identity(text))) else held(self._table, text)
            entry = replace(entry, text=text) if match == "pinned" else entry
            leading.setdefault(entry.name, Suggestion(entry, match, typed, "overlay"))
        return [*leading.values(), *(one for one in found if one.entry.name not in leading)]


def _insert(trend: Suggestion, found: list[Suggestion]) -> None:
    """By score, but never ahead of the best exact completion, and always ahead of a list of guesses."""
    name = trend.entry.name
    for place, other in enumerate(found):
        if other.inner == trend.inner or other.cost:
            ahead = other.score < trend.score if place else bool(other.cost)
        else:
            ahead = other.inner
        if ahead or other.entry.name == name:
            found[place:] = [trend, *(one for one in found[place:] if one.entry.name != name)]
            return
    found.append(trend)
