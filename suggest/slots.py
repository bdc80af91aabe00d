"""The places that do not go by score. Each is fixed, so that a short list is the head of a long one."""

from collections.abc import Iterator
from itertools import islice

from core.index.shortlist import Shortlist
from core.limits import DEFAULT_SIZE
from core.text.folding import identity
from suggest.boosts import BURIED
from suggest.kernel.lookup import complete
from suggest.kernel.top import Top, without
from suggest.leading import Leading
from suggest.overlays import Overlays
from suggest.profile import PROFILE
from suggest.progress import Progress
from suggest.query import Query, Typed
from suggest.score import Candidate, Costs, Suggestion, scored


def with_exact_matches(ranked: list[Suggestion], so_far: Progress, *, has_answers: bool) -> list[Suggestion]:
    """The best entry whose own text starts as typed goes first. One that equals it is tenth at worst."""
    if not ranked:
        return ranked
    typed = so_far.typed
    first: Suggestion | None = so_far.completion
    if has_answers or (first and not (first.is_own_start and typed.accented == typed.folded)):
        first = _best_completion(ranked, so_far)
    if first and not (so_far.sight.has_boosts and BURIED in dict(first.costs)):
        first.slot = "best completion"
        if first is not ranked[0]:
            ranked = [first, *without(ranked, first)]
    if len(ranked) >= DEFAULT_SIZE and so_far.matches.may_have_equal and typed.folded:
        complete(equal := Top(1), so_far.views, typed.folded.rstrip(), only_own=True, is_whole=True)
        if equal.hits and len(without(ranked[:DEFAULT_SIZE], equal.hits[0])) == DEFAULT_SIZE:
            [hit], rest = equal.hits, without(ranked[DEFAULT_SIZE - 1 :], equal.hits[0])
            hit.slot = "equals the typed text"
            ranked = [*ranked[: DEFAULT_SIZE - 1], hit, *rest]
    return ranked


def with_overlays(
    ranked: list[Suggestion], overlays: Overlays, query: Query, typed: Typed, history: Shortlist | None
) -> list[Suggestion]:
    """Pins and history go first. Trends go by score, after the best completion."""
    if overlays.trends and overlays.trending.has_match(typed.folded):
        ranked = _with_trends(ranked, list(islice(_trends(overlays, query, typed), PROFILE.trend_places)))
    pins = overlays.pins.matching(typed.folded, query.locales) if overlays.pins.rules else []
    if pins or history:
        leading: dict[str, Suggestion] = {}
        for one in Leading(ranked, overlays, query, typed.folded).candidates(pins, history):
            leading.setdefault(one.key, one)
        if leading:
            ranked = [*leading.values(), *(one for one in ranked if one.key not in leading)]
    return ranked


def _best_completion(ranked: list[Suggestion], so_far: Progress) -> Suggestion | None:
    """With the typed accents, if any has them. No alias or other spelling may take this place."""
    typed, found = so_far.typed, list[Suggestion]()
    for accented in {typed.accented, typed.folded} if so_far.completion else ():
        complete(best := Top(1), so_far.views, typed.folded, accented, only_own=True)
        found += best.hits
    found += (one for one in ranked if one.origin != "table" and one.is_own_start)
    return max(
        found, key=lambda one: (f"{identity(one.text)} ".startswith(typed.accented), one.score), default=None
    )


def _with_trends(ranked: list[Suggestion], trends: list[Candidate]) -> list[Suggestion]:
    """Each goes before the first entry that it beats, and takes the place of its own."""
    ranked = list(ranked)
    keys = [one.key for one in ranked]
    for trend in trends:
        if (key := trend.key) in keys:
            own = ranked[at := keys.index(key)]
            if own.score >= trend.score:
                continue
            if own.slot == "best completion":
                ranked[at], trend.slot = trend, own.slot
                continue
            del ranked[at], keys[at]
        beaten = (at for at, one in enumerate(ranked) if one.slot == "by score" and one.score < trend.score)
        ranked.insert(at := next(beaten, len(ranked)), trend)
        keys.insert(at, key)
    return ranked


def _trends(overlays: Overlays, query: Query, typed: Typed) -> Iterator[Candidate]:
    for place, is_inner in overlays.trending.matching(typed.folded):
        if entry := overlays.trend_entry(place, query):
            costs: Costs = ()
            if is_inner:
                order = overlays.sight(query.scopes).order
                costs = (("no completion", order.no_completion), ("inner", order.inner))
            yield scored(entry, "trending", entry.popularity, costs, typed.folded, "overlay")
