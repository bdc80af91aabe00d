"""One keystroke against a version that has code."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from core.index.keys import LOCALE, facet_key
from core.index.postings import Bitmap
from core.index.shortlist import Shortlist
from core.index.symbols import NAME, PLACES, WITHIN, Symbol, bare, parts_of
from core.text.terms import Term
from core.text.words import Span
from suggest import slots
from suggest.code.query import CodeQuery, Qualifier, Target
from suggest.code.symbols import SymbolFinder
from suggest.code.values import completed_values
from suggest.composed import with_composed
from suggest.overlays import Overlays
from suggest.profile import PROFILE
from suggest.query import Query, Typed
from suggest.score import Candidate, Pool, total
from suggest.search import Answers, Search
from suggest.views import View

_COSTS = PROFILE.code


class CodeSearch:
    """It is used as a `Search` is, and makes one for whatever else the version holds."""

    def __init__(self, overlays: Overlays, query: Query) -> None:
        self._overlays, self._query, self._code = overlays, query, CodeQuery.of(query.text)
        self._views = [view for view in overlays.views(query) if not view.locale]
        self._pool = Pool()
        narrowed = [(view, _narrowed(view, self._code.qualifiers)) for view in self._views]
        finders = [
            SymbolFinder(self._pool, view, within, target, query.size)
            for view, within in narrowed
            for target in self._code.targets
        ]
        for finder in finders:
            finder.add_completions()
        for finder in finders:
            finder.add_looser_matches()
        if not any(
            one.match == "prefix" or total(one.costs) <= _COSTS.sound_match for one in self._pool.values()
        ):
            self._add_mended(narrowed)
        self._general = Search(overlays, query) if self._needs_general_search() else None
        self.questions = self._general.questions if self._general else {}

    def finish(self, answers: Answers | None = None, history: Shortlist | None = None) -> list[Candidate]:
        overlays, query = self._overlays, self._query
        if self._general:
            for candidate in self._general.pool(answers).values():
                self._pool.setdefault(candidate.entry.key, candidate)
        found = slots.fill(self._pool, overlays, query, Typed(query.text.rstrip()), history)
        names = Counter(one.entry.text for one in found)
        for candidate in found:
            if candidate.highlights is not None:
                self._qualify(candidate, is_ambiguous=names[candidate.entry.text] > 1)
        found = [one for one in self._values() + found if not overlays.rules.blocks_text(one.entry.text)][
            : query.size
        ]
        return (
            with_composed(found, overlays, query)
            if self._general and overlays.reader.manifest.composes
            else found
        )

    def validity(self, shown: Sequence[Candidate]) -> None:
        """Any change may alter the list."""

    def _add_mended(self, narrowed: Sequence[tuple[View, Bitmap]]) -> None:
        finders = [
            SymbolFinder(self._pool, view, within, target, self._query.size, cost)
            for view, within in narrowed
            for target, cost in _mended(view, self._code.targets[0])
        ]
        for finder in finders:
            finder.add_completions()
        if not self._pool:
            for finder in finders:
                finder.add_looser_matches()

    def _needs_general_search(self) -> bool:
        """For entries that are no code, for those that only the engine holds, and for synonyms."""
        reader, everything = self._overlays.reader, facet_key(f"{LOCALE}:")
        facets = [view.segment.facets for view in self._views]
        is_all_code = all(len(one.exactly(everything)) == len(one.starting(NAME)) for one in facets)
        return not self._code.qualifiers and not (
            is_all_code and reader.has_every_entry and not reader.manifest.row_schema.synonyms
        )

    def _values(self) -> list[Candidate]:
        """If the text ends in a qualifier whose value is not yet whole, its completions come first."""
        if not (qualifier := self._code.unfinished):
            return []
        places = self._query.size // 2 if self._pool else self._query.size
        pool, others = Pool(), self._code.qualifiers[:-1]
        for view in self._views:
            for candidate in completed_values(
                view, _narrowed(view, others), qualifier, self._code.head, places + 1
            ):
                pool.add(candidate)
        typed = (self._code.head + qualifier.value).lower()
        is_whole = any(one.entry.text.lower().rstrip("/") == typed for one in pool.values())
        return [] if is_whole else pool.best()[: max(places, 1)]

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


def _narrowed(view: View, qualifiers: Sequence[Qualifier]) -> Bitmap:
    """The code that the view may show. Qualifiers of one name are alternatives, as the values of a facet are."""
    within, by_name = view.allowed(view.segment.facets.starting(NAME)), dict[str, Bitmap]()
    for qualifier in qualifiers:
        holders = qualifier.holders(view.segment)
        by_name[qualifier.name] = holders | by_name[qualifier.name] if qualifier.name in by_name else holders
    for holders in by_name.values():
        within = within & holders
    return within


def _mended(view: View, target: Target) -> Iterator[tuple[Target, float]]:
    """The target with one typo mended: in the whole name, in one of its parts, or in something before it."""
    words = [part.text for part in parts_of(target.name)]
    for word, cost in _corrections(view, "".join(words), is_open=True):
        yield target._replace(name=word.capitalize() if target.name[0].isupper() else word), cost
    if 1 < len(words) <= PROFILE.max_words:
        for at in range(len(words)):
            for word, cost in _corrections(view, words[at], is_open=at == len(words) - 1):
                yield target._replace(name=" ".join([*words[:at], word, *words[at + 1 :]])), cost
    for at, name in enumerate(target.surroundings):
        if view.segment.facets.has_any(WITHIN + name):
            continue
        for word, cost in _corrections(view, name, is_open=False):
            yield (
                target._replace(
                    surroundings=(*target.surroundings[:at], word, *target.surroundings[at + 1 :])
                ),
                cost,
            )


def _corrections(view: View, word: str, *, is_open: bool) -> list[tuple[str, float]]:
    if not (word.isalpha() and len(word) > _COSTS.short_name + 1):
        return []
    choices = view.speller.corrections(Term((word,), word, "" if is_open else " ", is_open), True)
    likeliest = sorted(choices, key=lambda choice: choice.cost - choice.popularity)[
        : _COSTS.corrections_per_word
    ]
    return [("".join(choice.term.words), choice.cost) for choice in likeliest if choice.term]


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        joined.append((joined.pop()[0] if joined and joined[-1][1] >= start else start, end))
    return joined
