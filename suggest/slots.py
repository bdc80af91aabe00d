"""From candidates to a list: pins, history and the best exact completion first, and then the rest by score."""

from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from core.index.shortlist import Shortlist
from core.text.folding import fold, identity
from suggest.candidates import INNER, starts_with
from suggest.overlays import Overlays, bare_entry
from suggest.profile import PROFILE
from suggest.query import Query, Typed
from suggest.score import NO_COMPLETION, Candidate, Pool, Slot, scored


def fill(
    pool: Pool, overlays: Overlays, query: Query, typed: Typed, history: Shortlist | None
) -> list[Candidate]:
    # A space asks for what comes next, so the typed text itself goes after that.
    if typed.folded.endswith(" "):
        for candidate in pool.values():
            if candidate.is_completion and _equals(candidate, typed):
                candidate.costing(*NO_COMPLETION)
    ranked = pool.best()
    first = _best_completion(ranked, typed)
    if overlays.trending.has_match(typed.folded):
        for trend in islice(_trends(overlays, query, typed), max(int(query.size * PROFILE.trend_share), 1)):
            pool.add(trend)
        ranked, first = pool.best(), first and pool[first.entry.key]
    if first:
        first.slot = "best completion"
        if first is not ranked[0]:
            ranked = [first, *(one for one in ranked if one is not first)]
    if typed.folded in overlays.pinned or history:
        leading = {
            one.entry.key: one for one in reversed(list(_leading(pool, overlays, query, typed, history)))
        }
        ranked = [*reversed(leading.values()), *(one for one in ranked if one.entry.key not in leading)]
    return _cut(ranked, typed, query.size)


def _best_completion(ranked: list[Candidate], typed: Typed) -> Candidate | None:
    """The best entry whose own text starts with the typed one, with the typed accents if any has them.

    Code is left to its score, which puts an exact name first.
    """
    completions = (
        one
        for one in ranked
        if one.match == "prefix" and not one.entry.variant and starts_with(one.entry, typed.folded)
    )
    if typed.accented == typed.folded:
        return next(completions, None)
    return min(
        completions,
        key=lambda one: not f"{identity(one.entry.text)} ".startswith(typed.accented),
        default=None,
    )


def _trends(overlays: Overlays, query: Query, typed: Typed) -> Iterator[Candidate]:
    for place, is_inner in overlays.trending.matching(typed.folded):
        if entry := overlays.trend_entry(place, query):
            costs = (NO_COMPLETION, INNER) if is_inner else ()
            yield scored(entry, "trending", entry.popularity, costs, typed.folded, "overlay")


def _leading(
    pool: Pool, overlays: Overlays, query: Query, typed: Typed, history: Shortlist | None
) -> Iterator[Candidate]:
    """The pins, and then the caller's history. Under a filter, each needs an entry that meets it."""
    found = {identity(one.entry.text): one.entry for one in reversed(pool.best())}

    def may_stand_alone(text: str, match: Slot) -> bool:
        return (
            overlays.may_pin_as_text(text)
            if match == "pinned"
            else not overlays.is_withdrawn(text, query.scopes)
        )

    def leading(texts: Iterable[str], match: Slot) -> Iterator[Candidate]:
        for text in texts:
            entry = found.get(identity(text)) or overlays.find(text, query)
            if entry or (not query.filters and may_stand_alone(text, match)):
                entry = entry or bare_entry(text)
                if match == "pinned" and entry.text != text:
                    entry = replace(
                        bare_entry(text), data=entry.data, variant=entry.variant, row_id=entry.row_id
                    )
                candidate = scored(entry, match, entry.popularity, (), typed.folded, "overlay")
                candidate.slot = match
                yield candidate

    yield from leading(overlays.pinned.get(typed.folded, ()), "pinned")
    if history:
        searched = (history.texts[place] for place, _ in history.matching(typed.folded))
        allowed = (text for text in searched if not overlays.rules.blocks_text(text))
        yield from islice(leading(allowed, "history"), PROFILE.history_places)


def _cut(ranked: list[Candidate], typed: Typed, size: int) -> list[Candidate]:
    """An entry that equals the typed text stays, in the last place if need be."""
    shown, rest = ranked[:size], ranked[size:]
    equal = next((one for one in rest if one.match == "prefix" and _equals(one, typed)), None)
    if equal and shown[-1].slot == "by score" and not any(_equals(one, typed) for one in shown):
        equal.slot = "equals the typed text"
        shown[-1] = equal
    return shown


def _equals(candidate: Candidate, typed: Typed) -> bool:
    text = candidate.entry.text
    return (text.lower() if text.isascii() else fold(text)) == typed.folded.rstrip()
