"""One keystroke against one version: the tables if they are enough, and otherwise a round of engine questions."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from msgspec import Struct

from app.loaded import Loaded
from app.questions import Ask, Round
from core import ranking
from core.index.entries import Entry, Found, interleaved
from core.index.keys import make_key, typed_forms
from core.ranking import Allowed, Suggestion
from core.scopes import ScopedTable
from core.table import Table
from core.text.folding import fold
from engine.client import EngineError
from typo.readings import Reading, Speller, reading_within

SPARES = 6
_SHORTEST_FUZZY = 3
REFILL_SIZE = 200  # the most that is asked of the engine when blocks have thinned a list


class Query(Struct, gc=False):
    text: str
    size: int
    shelves: tuple[str, ...] = ("",)  # in order of preference
    scopes: tuple[str, ...] = ()  # the tags of those that the caller's token grants


class Answer(Struct, gc=False):
    suggestions: list[Suggestion]
    degraded: bool = False


class Search:
    def __init__(self, loaded: Loaded, query: Query, unblocked: Allowed | None) -> None:
        self._loaded, self._query = loaded, query
        forms = typed_forms(query.text)
        self.typed = forms[-1]
        self._keys = [make_key(shelf, form) for shelf in query.shelves for form in forms]
        self._shelf = query.shelves[-1]  # Guesses use the widest one.
        self._scopes = query.scopes if loaded.manifest.private.entries else ()
        self._cut = not self._keys[-1].endswith(self.typed)
        self._allowed = partial(_holds_all, self.typed, unblocked) if self._cut else unblocked

    def answer(self, ask: Ask) -> Answer:
        exact, sure = self._matches(self._from_tables, "table")
        doubted = self._doubted(exact)
        if sure and exact and not doubted:
            return Answer(exact)

        table, size = self._loaded.table, self._query.size
        readings = (
            self._readings(self._loaded.speller, table, matched=bool(exact)) if doubted or not exact else []
        )
        guesses = list(self._guesses(readings, table.find, "table"))
        questions = Round(REFILL_SIZE if not sure and self._thinned() else size + SPARES, size)
        if not sure:
            questions.want(self._keys, self._scopes)
        if not table.whole:
            questions.want([make_key(self._shelf, reading.text) for reading in readings])
        if not exact and len(self.typed) >= _SHORTEST_FUZZY and not self._cut:
            self._want_fuzzy(questions, guessed=bool(guesses))
            guesses += self._private_guesses(guessed=bool(guesses))

        degraded = False
        try:
            questions.ask(ask)
        except EngineError:
            degraded = True
        else:
            if not sure:
                exact, _ = self._matches(questions.found, "engine")
                doubted = self._doubted(exact)
            if not table.whole:
                guesses += self._guesses(readings, questions.found, "engine")
            guesses += self._fuzzy_guesses(questions)
        if exact and not doubted:
            return Answer(exact, degraded)
        best = ranking.best_guesses(guesses, exact, size)
        return Answer(ranking.blend(exact, best, doubted, size), degraded)

    def _from_tables(self, key: str) -> Found:
        found = self._loaded.table.find(key)
        if not self._scopes:
            return found
        return interleaved(found, self._loaded.private_table(self._scopes).find(key))

    def _matches(self, find: Callable[[str], Found], origin: str) -> tuple[list[Suggestion], bool]:
        lookups = [find(key) for key in self._keys]
        return ranking.matches(lookups, self.typed, self._query.size, origin, self._allowed)

    def _thinned(self) -> bool:
        """Whether some of the tables' matches may not be shown."""
        entries = (entry for key in self._keys for run in self._from_tables(key) for entry in run)
        return self._allowed is not None and not all(map(self._allowed, entries))

    def _doubted(self, exact: list[Suggestion]) -> list[str]:
        return self._loaded.speller.doubted_words(self.typed, fold(exact[0].entry.text)) if exact else []

    def _readings(self, speller: Speller, table: Table | ScopedTable, *, matched: bool) -> list[Reading]:
        floor, shelf = self._loaded.manifest.public.floor, self._shelf

        def prospect(text: str, rarity: float) -> float | None:
            best = table.best(make_key(shelf, text))
            return floor - rarity if best is None and not table.whole else best

        return speller.readings(self._query.text, self.typed, prospect, matched=matched)

    def _guesses(
        self, readings: list[Reading], find: Callable[[str], Found], origin: str
    ) -> Iterator[Suggestion]:
        for reading in readings:
            room = self._query.size
            for inner, run in enumerate(find(make_key(self._shelf, reading.text))):
                for entry in islice(filter(self._allowed, run), room):
                    room -= 1
                    yield Suggestion(entry, reading.kind, reading.shown, origin, bool(inner), reading.cost)

    def _want_fuzzy(self, questions: Round, *, guessed: bool) -> None:
        """For the words that no speller here knows."""
        unknown_at = self._loaded.speller.first_unknown(self.typed)
        # Given every word and every entry, the speller misses only what lies inside a single word.
        tried_all = self._loaded.manifest.every_word and " " in self.typed
        if unknown_at is not None and not (self._loaded.table.whole and (guessed or tried_all)):
            questions.want_fuzzy(self._shelf, self.typed, unknown_at)
        if self._scopes and not self._loaded.scope_index:
            questions.want_fuzzy(self._shelf, self.typed, unknown_at or 0, self._scopes)

    def _private_guesses(self, *, guessed: bool) -> Iterator[Suggestion]:
        if self._scopes and (speller := self._loaded.private_speller(self._scopes)):
            table = self._loaded.private_table(self._scopes)
            yield from self._guesses(self._readings(speller, table, matched=guessed), table.find, "table")

    def _fuzzy_guesses(self, questions: Round) -> Iterator[Suggestion]:
        for inner, entry, key in questions.near():
            if (near := reading_within(self.typed, key)) and (not self._allowed or self._allowed(entry)):
                yield Suggestion(entry, "typo", near.text, "engine fuzzy", inner, near.cost)


def _holds_all(typed: str, unblocked: Allowed | None, entry: Entry) -> bool:
    """A typed text longer than any key is looked up by its start, and checked here in full."""
    names = (entry.text, *(entry.aliases or ()))
    return any(typed in f"{fold(name)} " for name in names) and (not unblocked or unblocked(entry))
