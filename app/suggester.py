"""One keystroke against one version: the table if it is enough, and otherwise one engine call."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from core import ranking
from core.entries import Found, Run
from core.folding import fold
from core.keys import make_key, typed_forms
from core.manifest import Manifest
from core.policy import GUESSING
from core.ranking import Allowed, Suggestion
from core.table import Table
from engine.client import EngineError
from engine.completion import Option, Question
from typo.readings import Reading, Speller, reading_of

SPARES = 6
MAX_ENGINE_SIZE = 400

Ask = Callable[[Sequence[Question]], list[list[Option]]]


class Query(NamedTuple):
    text: str
    size: int
    shelves: tuple[str, ...] = ("",)  # in order of preference


class Answer(NamedTuple):
    suggestions: list[Suggestion]
    degraded: bool = False


class Suggester:
    def __init__(self, manifest: Manifest, table: Table, speller: Speller) -> None:
        self._manifest, self._table, self._speller = manifest, table, speller

    def suggest(self, query: Query, ask: Ask, allowed: Allowed) -> Answer:
        forms = typed_forms(query.text)
        typed, size = forms[-1], query.size
        keys = [make_key(shelf, form) for shelf in query.shelves for form in forms]
        if not keys[-1].endswith(typed):
            allowed = _also_matching(typed, allowed)
        exact, sure = ranking.matches([self._table.find(key) for key in keys], typed, size, "table", allowed)
        doubted = self._doubted(typed, exact)
        if sure and exact and not doubted:
            return Answer(exact)

        shelf = query.shelves[-1]
        readings = self._readings(query.text, typed, shelf, bool(exact)) if doubted or not exact else []
        guesses = [
            guess
            for reading in readings
            for guess in _guesses(
                reading, self._table.find(make_key(shelf, reading.text)), "table", size, allowed
            )
        ]
        unsettled = [] if self._table.whole else readings
        lost = not exact and not (guesses and self._table.whole)
        fuzzy = _fuzzy_questions(shelf, typed, self._speller.first_unknown(typed)) if lost else []
        wanted = ([] if sure else keys) + [make_key(shelf, reading.text) for reading in unsettled]

        degraded = False
        if wanted or fuzzy:
            try:
                found, near = _from_engine(ask, wanted, fuzzy, size)
            except EngineError:
                degraded = True
            else:
                if not sure:
                    exact, _ = ranking.matches(found[: len(keys)], typed, size, "engine", allowed)
                    doubted = self._doubted(typed, exact)
                for reading, one in zip(unsettled, found[0 if sure else len(keys) :], strict=True):
                    guesses += _guesses(reading, one, "engine", size, allowed)
                guesses += (guess for guess in _fuzzy_guesses(typed, fuzzy, near) if allowed(guess.entry))
        if exact and not doubted:
            return Answer(exact, degraded)
        return Answer(
            ranking.blend(exact, ranking.best_guesses(guesses, exact, size), doubted, size), degraded
        )

    def _doubted(self, typed: str, exact: list[Suggestion]) -> list[str]:
        return self._speller.doubted_words(typed, fold(exact[0].entry.text)) if exact else []

    def _readings(self, raw: str, typed: str, shelf: str, matched: bool) -> list[Reading]:
        table, floor = self._table, self._manifest.table_floor

        def prospect(text: str, rarity: float) -> float | None:
            if best := table.best(make_key(shelf, text)):
                return best.popularity
            return None if table.whole else floor - rarity

        return self._speller.readings(raw, typed, prospect, matched=matched)


def _also_matching(typed: str, allowed: Allowed) -> Allowed:
    """A typed text longer than any key is looked up by its start, and checked here in full."""
    return lambda entry: (
        allowed(entry) and any(typed in f"{fold(name)} " for name in (entry.text, *(entry.aliases or ())))
    )


def _guesses(
    reading: Reading, found: Found, origin: str, size: int, allowed: Allowed
) -> Iterator[Suggestion]:
    for inner, run in enumerate(found):
        for entry in islice(filter(allowed, run.entries), size):
            size -= 1
            yield Suggestion(entry, reading.kind, reading.shown, origin, bool(inner), reading.cost)


def _fuzzy_questions(shelf: str, typed: str, unknown_at: int | None) -> list[Question]:
    """For the words beyond the vocabulary's cap, and the unfinished ones that it cannot mend."""
    key = make_key(shelf, typed)
    if unknown_at is None or len(typed) < 3 or not key.endswith(typed):
        return []
    edits = 1 if len(typed) - unknown_at < 6 else 2
    # Two edits that may touch the very first letter take the engine ten times as long.
    fixed = len(shelf) + 1 + max(unknown_at, edits - 1, len(typed) - GUESSING.fuzzy_chars)
    return [Question(field, key, 20, edits, fixed) for field in ("prefix", "inner")]


def _fuzzy_guesses(
    typed: str, questions: list[Question], answers: list[list[Option]]
) -> Iterator[Suggestion]:
    for question, options in zip(questions, answers, strict=True):
        for entry, key in options:
            if reading := reading_of(typed, key.partition("|")[2]):
                yield Suggestion(
                    entry, "typo", reading.text, "engine fuzzy", question.field == "inner", reading.cost
                )


def _from_engine(
    ask: Ask, keys: list[str], fuzzy: list[Question], size: int
) -> tuple[list[Found], list[list[Option]]]:
    exact = [Question(field, key, size + SPARES) for key in keys for field in ("prefix", "inner")]
    answers = ask(exact + fuzzy)
    runs = [Run([option.entry for option in options], True) for options in answers[: len(exact)]]
    return [Found(*runs[i : i + 2]) for i in range(0, len(runs), 2)], answers[len(exact) :]
