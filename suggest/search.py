"""One keystroke against one version."""

from msgspec.structs import replace

from core.index.filters import Filters
from core.index.names import SEARCH
from core.index.shortlist import Shortlist
from core.limits import DEFAULT_SIZE
from suggest import slots
from suggest.composed import with_composed
from suggest.fallback import Answers, Fallback
from suggest.kernel.lookup import match
from suggest.overlays import Overlays
from suggest.profile import PROFILE
from suggest.progress import Progress
from suggest.query import Query
from suggest.questions import Question
from suggest.score import Candidate, Suggestion, best_of
from suggest.sight import Sight
from suggest.stages import STAGES


class Search:
    """Making one finds the top K in the version's files. If `questions` remain, the engine may have more.

    `finish` then gives the list, with the engine's answers or without.
    """

    def __init__(self, overlays: Overlays, query: Query) -> None:
        self._overlays, self._query = overlays, query
        self._so_far = so_far = Progress(overlays.sight(query.scopes), query)
        for is_needed, rewrites, pool in STAGES if so_far.may_respace or so_far.may_guess else ():
            if is_needed(so_far):
                for rewrite in rewrites(so_far):
                    match(getattr(so_far, pool), so_far.views, rewrite)
        self._fallback = None if overlays.reader.needs_no_engine else Fallback(overlays, query, so_far)
        self.questions: list[Question] = list(self._fallback.questions) if self._fallback else []

    def finish(self, answers: Answers | None = None, history: Shortlist | None = None) -> list[Suggestion]:
        overlays, query, so_far = self._overlays, self._query, self._so_far
        ranked = slots.with_exact_matches(self.ranked(answers), so_far, has_answers=bool(answers))
        found = slots.with_overlays(ranked, overlays, query, so_far.typed, history)
        if overlays.composes:
            found = with_composed(found, overlays, query)
        sight, found = so_far.sight, found[: query.size]
        of_products = sight.product_filters(query.filters) if query.filters else ()
        if sight.checks_stock or of_products:
            return [_in_stocked_categories(one, sight, of_products) for one in found]
        return found

    def ranked(self, answers: Answers | None) -> list[Suggestion]:
        """By score. Beside real matches, guesses need a doubted word, and the best of them must come close."""
        so_far = self._so_far
        matches: list[Suggestion] = so_far.matches.hits
        if not (so_far.may_guess or so_far.is_doubted or answers):
            return matches
        guesses: list[Suggestion] = so_far.guesses.hits
        if self._fallback and answers:
            more_matches, more_guesses = self._fallback.found_in(answers)
            matches, guesses = best_of(matches + more_matches), best_of(guesses + more_guesses)
        if guesses and (real := next((one for one in matches[:DEFAULT_SIZE] if one.is_literal), None)):
            to_beat = real.score + so_far.sight.order.no_completion * (real.match != "prefix")
            is_strong = guesses[0].score - PROFILE.doubted_word >= to_beat - PROFILE.rival_margin
            guesses = guesses[: PROFILE.rival_places] if so_far.is_doubted and is_strong else []
        if matches and guesses:
            return best_of(matches + guesses)
        return matches or guesses or so_far.partial.hits


def _in_stocked_categories(one: Suggestion, sight: Sight, filters: Filters) -> Suggestion:
    """The last product that a search found in a category may have gone since the build, or fail the filters."""
    entry = one.entry
    within = entry.data.get("within", []) if entry.data and SEARCH in entry.facets else []
    left = [link for link in within if sight.is_stocked(entry.text, ((link["filter"],), *filters))]
    if left == within:
        return one
    shown, entry = one.shown(), replace(entry, data={"kind": "search", "within": left})
    why = one.popularity, one.costs, one.score, one.read_as, one.origin, one.slot
    return Candidate(entry, shown.match, *why, shown.highlights)
