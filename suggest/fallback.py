"""The engine's part in a search: what to ask it, and the candidates in its answers."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from rapidfuzz.distance import OSA

from core.index.keys import text_key
from core.ledger.identity import languages_of, split
from core.rows.row import Row
from core.text.folding import fold
from core.text.words import words_of
from suggest.candidates import INNER, Subquery
from suggest.overlays import Overlays
from suggest.profile import PROFILE
from suggest.query import Query, Typed
from suggest.questions import FIELDS, FUZZY_SIZE, Option, Question
from suggest.reader import Reader
from suggest.score import NO_COMPLETION, Candidate, scored
from suggest.views import View
from typo.costs import slip_cost, word_budget

_SPARES = 6
_SIZE_IF_THINNED = 200  # The engine knows nothing of blocks, changes and filters.
_SHORTEST_FUZZY = 4

# The view and the subquery that a question is asked for. A fuzzy one has no subquery.
Purpose = tuple[View, Subquery | None]


def exact_questions(
    overlays: Overlays, query: Query, subquery: Subquery
) -> Iterator[tuple[Question, Purpose]]:
    """For the entries beyond `table_budget`."""
    is_thinned = query.filters or overlays.changes or overlays.rules.blocks or overlays.rules.exact
    size = _SIZE_IF_THINNED if is_thinned else query.size + _SPARES
    for view in overlays.views(query):
        if not view.segment.part.is_complete and subquery.is_spelled_out:
            key = text_key(view.locale, subquery.text)
            for field in FIELDS:
                yield Question(field, key, size, scopes=view.scopes), (view, subquery)


def fuzzy_questions(
    reader: Reader, views: Sequence[View], typed: Typed, has_guesses: bool
) -> Iterator[tuple[Question, Purpose]]:
    """For the words that no vocabulary here knows."""
    folded, manifest = typed.folded, reader.manifest
    if len(folded) < _SHORTEST_FUZZY:
        return
    unknown = next(filter(reader.speller.looks_wrong, typed.terms), None)
    sound = folded.find(unknown.text) if unknown else 0  # so many characters are taken to be right
    for view in views:
        lacks_words = not manifest.private.is_complete if view.scopes else unknown and not manifest.every_word
        if lacks_words and not (has_guesses and view.segment.part.is_complete):
            edits = 1 if len(folded) - sound < 6 else 2
            # Two edits that may touch the very first letter take the engine ten times as long.
            fixed = len(text_key("", "")) + max(sound, edits - 1, len(folded) - PROFILE.fuzzy_chars)
            for field in FIELDS:
                yield (
                    Question(field, text_key("", folded), FUZZY_SIZE, edits, fixed, view.scopes),
                    (view, None),
                )


def may_show(option: Option, view: View, overlays: Overlays, query: Query) -> bool:
    entry = option.entry
    meets_filters = all(not set(values).isdisjoint(entry.facets) for values in query.filters)
    is_current = not overlays.changes or _is_unchanged(option, view, overlays)
    return meets_filters and is_current and not overlays.rules.blocks_entry(entry.text, entry.aliases)


def _is_unchanged(option: Option, view: View, overlays: Overlays) -> bool:
    """The engine does not say which of the caller's scopes has the entry, so it must be unchanged in all."""
    changes, manifest = overlays.changes, overlays.reader.manifest
    if not (changes.withdrawals or option.entry.id in changes.ledger.rows):
        return True
    built = Row.of(option.entry, view.locale, option.is_counted, manifest.rows_written_at)
    rows = [built._replace(scope=scope) for scope in view.scopes or [""]]
    own = changes.ledger.under(built.id)
    if any(changes.withdrawals.left_of(row) != [row] for row in rows):
        return False
    # An entry of the global list stays while any of its languages does.
    named = {change.language for change in own if split(rows, replace(change, language=None))[0]}
    is_in_doubt = None in named or option.is_counted or not (built.languages or built.locale)
    return not named or not (is_in_doubt or languages_of(built, rows) <= named)


def candidate_of(
    option: Option, question: Question, view: View, subquery: Subquery | None, typed: Typed
) -> Candidate | None:
    """None if the entry only seems to match."""
    entry, popularity = option.entry, option.entry.popularity + view.scale
    inner = (INNER,) if question.field == "inner" else ()
    if not subquery:
        if not (meant := _likeliest_start(typed.folded, option.key)):
            return None
        start, slip = meant
        costs = (*view.costs, NO_COMPLETION, ("typo", slip), *inner)
        return scored(entry, "typo", popularity, costs, start, "engine fuzzy")
    is_key_whole = question.key.endswith(subquery.text)
    if not (is_key_whole or subquery.text in f"{fold(entry.text)} "):
        return None
    liberties = subquery.costs_inside if inner else subquery.costs if subquery.match else ()
    match = subquery.match or question.field
    return scored(entry, match, popularity, (*view.costs, *liberties, *inner), subquery.text, "engine")


def _likeliest_start(folded: str, key: str) -> tuple[str, float] | None:
    """The start of a fuzzy match's key that the typed text may have been meant as, and the cost of that slip."""
    text = key.partition("|")[2]
    starts = (text[:length] for length in range(max(len(folded) - 2, 1), len(folded) + 3))
    for cost, start in sorted(
        (slip_cost(folded, one), one) for one in starts if OSA.distance(folded, one) <= 2
    ):
        if 0 < cost <= word_budget(len(folded), is_lone=True) and _numbers(start) == _numbers(folded):
            return start, cost + PROFILE.spelling.unfinished
    return None


def _numbers(folded: str) -> list[str]:
    return [word for word in words_of(folded) if any(map(str.isdigit, word))]
