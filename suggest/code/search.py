"""One keystroke against a version that has code."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from msgspec.structs import replace

from core.index.entry_set import EntrySet
from core.index.scan import View
from core.index.shortlist import Shortlist
from core.index.symbols import NAME, PLACES, WITHIN, Symbol, bare, parts_of
from core.limits import DEFAULT_SIZE
from core.text.terms import Term
from core.text.words import Span
from suggest import slots
from suggest.code.pool import Pool
from suggest.code.query import CodeQuery, Qualifier, Target
from suggest.code.symbols import SymbolFinder
from suggest.code.values import completed_values
from suggest.composed import with_composed
from suggest.fallback import Answers
from suggest.overlays import Overlays
from suggest.profile import PROFILE
from suggest.query import Query, Typed
from suggest.reply import CORRECTING, mended_name
from suggest.score import Candidate, Suggestion, total
from suggest.search import Search
from suggest.sight import Sight

_COSTS = PROFILE.code


class CodeSearch:
    """It is used as a `Search` is, and makes one for whatever else the version holds."""

    def __init__(self, overlays: Overlays, query: Query) -> None:
        self._overlays, self._query, self._code = overlays, query, CodeQuery.of(query.text)
        self._views = [view for view in overlays.views(query) if not view.locale]
        self._pool, self._size = Pool(), max(query.size, DEFAULT_SIZE)
        narrowed = [(view, _narrowed(view, self._code.qualifiers)) for view in self._views]
        finders = [
            SymbolFinder(self._pool, view, within, target, self._size)
            for view, within in narrowed
            for target in self._code.targets
        ]
        for finder in finders:
            finder.add_completions()
        for finder in finders:
            finder.add_looser_matches()
        if not any(
            one.match == "prefix" or total(one.costs) <= _COSTS.sound_match
            for one in self._pool.best()[:DEFAULT_SIZE]
        ):
            self._add_mended(narrowed)
        self._general = Search(overlays, query) if self._needs_general_search() else None
        self.questions = self._general.questions if self._general else []

    def finish(self, answers: Answers | None = None, history: Shortlist | None = None) -> list[Suggestion]:
        overlays, query = self._overlays, self._query
        names = self._pool.best()[: self._size]
        ranked: list[Suggestion] = list(names)
        if self._general:
            others = [one for one in self._general.ranked(answers) if one.key not in self._pool]
            ranked += (one for one in others if one.match == "prefix")
            ranked.sort(key=attrgetter("score"), reverse=True)
            ranked += (
                one for one in others if one.match != "prefix"
            )  # Its costs do not compare with a name's.
            if first := next((one for one in others if one.is_own_start and not one.entry.variant), None):
                first.slot, ranked = "best completion", [first, *(one for one in ranked if one is not first)]
        found = slots.with_overlays(ranked, overlays, query, Typed(query.text.rstrip()), history)
        texts = [one.text for one in found]
        for at, one in enumerate(found):
            if isinstance(one, Candidate) and one.highlights is not None:
                self._qualify(one, is_ambiguous=texts[: max(at + 1, DEFAULT_SIZE)].count(one.text) > 1)
        found = [one for one in (*self._values(), *found) if not overlays.rules.blocks_text(one.text)]
        if self._general and overlays.composes:
            found = with_composed(found, overlays, query)
        return found[: query.size]

    def _add_mended(self, narrowed: Sequence[tuple[View, EntrySet]]) -> None:
        finders = [
            SymbolFinder(self._pool, view, within, target, self._size, cost)
            for target, cost in _mended(self._overlays.sight(self._query.scopes), self._code.targets[0])
            for view, within in narrowed
        ]
        for finder in finders:
            finder.add_completions()
        if not self._pool:
            for finder in finders:
                finder.add_looser_matches()

    def _needs_general_search(self) -> bool:
        """For entries that are no code, for those that only the engine holds, and for synonyms."""
        reader, sight = self._overlays.reader, self._overlays.sight(self._query.scopes)
        is_all_code = not any(view.allowed(~view.segment.having_start(NAME)) for view in sight.everything)
        return not self._code.qualifiers and not (
            is_all_code and reader.has_every_entry and not sight.columns.synonyms
        )

    def _values(self) -> list[Candidate]:
        """If the text ends in a qualifier whose value is not yet whole, its completions come first."""
        if not (qualifier := self._code.unfinished):
            return []
        places = PROFILE.qualifier_places if self._pool else self._size
        pool, others = Pool(), self._code.qualifiers[:-1]
        for view in self._views:
            for candidate in completed_values(
                view, _narrowed(view, others), qualifier, self._code.head, places + 1
            ):
                pool.add(candidate)
        typed = (self._code.head + qualifier.value).lower()
        is_whole = any(one.entry.text.lower().rstrip("/") == typed for one in pool.values())
        return [] if is_whole else pool.best()[:places]

    def _qualify(self, candidate: Candidate, *, is_ambiguous: bool) -> None:
        """A name is shown with as much of its module and classes as was typed, or as tells it from another."""
        entry, typed = candidate.entry, self._code.targets[0].surroundings
        symbol, spans = (
            Symbol.of(entry.text, entry.variant, entry.data or {}),
            list(candidate.highlights or ()),
        )
        names = symbol.qualifiers if symbol.kind not in PLACES and entry.text == symbol.name else []
        if typed:
            starts = (at for at, name in enumerate(names) if bare(name).startswith(typed[0]))
            names = names[max(starts, default=0) :]
        else:
            names = names[-1:] if is_ambiguous and symbol.kind in ("method", "field") else []
        before = "".join(name + symbol.separator for name in names)
        candidate.entry = replace(entry, text=before + entry.text)
        candidate.highlights = _joined([(start + len(before), end + len(before)) for start, end in spans])
        if candidate.match in CORRECTING:
            candidate.mended = self._code.around(mended_name(candidate.text, candidate.highlights))


def _narrowed(view: View, qualifiers: Sequence[Qualifier]) -> EntrySet:
    """The code that the view may show. Qualifiers of one name are alternatives, as the values of a facet are."""
    within: EntrySet = view.allowed(view.segment.having_start(NAME))
    by_name: dict[str, EntrySet] = {}
    for qualifier in qualifiers:
        holders = qualifier.holders(view.segment)
        by_name[qualifier.name] = holders | by_name[qualifier.name] if qualifier.name in by_name else holders
    for holders in by_name.values():
        within = within & holders
    return within


def _mended(sight: Sight, target: Target) -> Iterator[tuple[Target, float]]:
    """The target with one typo mended: in the whole name, in one of its parts, or in something before it."""
    words = [part.text for part in parts_of(target.name)]
    for word, cost in _corrections(sight, "".join(words), is_open=True):
        yield target._replace(name=word.capitalize() if target.name[0].isupper() else word), cost
    if 1 < len(words) <= PROFILE.max_words:
        for at in range(len(words)):
            for word, cost in _corrections(sight, words[at], is_open=at == len(words) - 1):
                yield target._replace(name=" ".join([*words[:at], word, *words[at + 1 :]])), cost
    for at, name in enumerate(target.surroundings):
        if any(view.allowed(view.segment.having_start(WITHIN + name)) for view in sight.everything):
            continue
        for word, cost in _corrections(sight, name, is_open=False):
            yield (
                target._replace(
                    surroundings=(*target.surroundings[:at], word, *target.surroundings[at + 1 :])
                ),
                cost,
            )


def _corrections(sight: Sight, word: str, *, is_open: bool) -> list[tuple[str, float]]:
    if not (word.isalpha() and len(word) > _COSTS.short_name + 1):
        return []
    column = sight.columns.corrected[Term((word,), word, "" if is_open else " ", is_open), True]
    choices = [choice for choice in column.choices if choice.liberty == "typo"]
    likeliest = sorted(choices, key=lambda choice: choice.cost - choice.popularity)[
        : _COSTS.corrections_per_word
    ]
    return [("".join(choice.term.words), choice.cost) for choice in likeliest]


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        joined.append((joined.pop()[0] if joined and joined[-1][1] >= start else start, end))
    return joined
