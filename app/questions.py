"""Everything that one keystroke needs from the engine, gathered into one call. A crowded list takes a second."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from core.index.entries import Entry, Found, Listed, Run, interleaved
from core.index.keys import MAX_INNER_KEYS, entry_keys, make_key
from core.policy import GUESSING
from engine.completion import Option, Question

Ask = Callable[[Sequence[Question]], list[list[Option]]]

_FIELDS: tuple[Literal["prefix", "inner"], ...] = ("prefix", "inner")
_FUZZY_SIZE = 20
_LARGEST_SIZE = 2_000


class Round:
    def __init__(self, size: int, needed: int) -> None:
        self._size, self._needed = size, needed
        self._answers: dict[Question, list[Option]] = {}

    def want(self, keys: Sequence[str], scopes: tuple[str, ...] = ()) -> None:
        for key in keys:
            for field in _FIELDS:
                for among in dict.fromkeys([(), scopes]):
                    self._answers[Question(field, key, self._size, scopes=among)] = []

    def want_fuzzy(self, shelf: str, typed: str, sound: int, scopes: tuple[str, ...] = ()) -> None:
        """The first `sound` characters are taken to be right."""
        edits = 1 if len(typed) - sound < 6 else 2
        # Two edits that may touch the very first letter take the engine ten times as long.
        fixed = len(shelf) + 1 + max(sound, edits - 1, len(typed) - GUESSING.fuzzy_chars)
        for field in _FIELDS:
            self._answers[Question(field, make_key(shelf, typed), _FUZZY_SIZE, edits, fixed, scopes)] = []

    def ask(self, ask: Ask) -> None:
        if not self._answers:
            return
        self._answers = dict(zip(self._answers, ask(list(self._answers)), strict=True))
        if crowded := [question for question in self._answers if self._crowded(question)]:
            larger = min(self._size * MAX_INNER_KEYS, _LARGEST_SIZE)
            again = ask([question._replace(size=larger) for question in crowded])
            self._answers.update(zip(crowded, again, strict=True))

    def found(self, key: str) -> Found:
        runs: dict[bool, list[Run]] = {}
        for question, options in self._answers.items():
            if question.key == key and not question.edits:
                runs.setdefault(bool(question.scopes), []).append(
                    Listed([o.entry for o in options], whole=True)
                )
        return interleaved(Found(*runs[False]), Found(*runs[True])) if True in runs else Found(*runs[False])

    def near(self) -> Iterator[tuple[bool, Entry, str]]:
        """The fuzzy matches: whether each is an inner one, its entry, and the text that matched."""
        for question, options in self._answers.items():
            if question.edits:
                yield from (
                    (question.field == "inner", entry, key.partition("|")[2]) for entry, key in options
                )

    def _crowded(self, question: Question) -> bool:
        """The engine counts keys, not entries, so entries that match several times shorten its list.

        So does a text that several of the caller's scopes hold.
        """
        options = self._answers[question]
        if question.edits:
            return False
        if len(options) == question.size and len({entry.name for entry, _ in options}) < self._needed:
            return True
        shelf = question.key.partition("|")[0]
        keys = (
            getattr(
                entry_keys(shelf, entry.text, entry.aliases or (), initials=bool(entry.variant)),
                question.field,
            )
            for entry, _ in options
        )
        matches = sum(key.startswith(question.key) for some in keys for key in some)
        # All the repeats may lie on one shard, whose list the others then hide by filling the gap.
        return matches >= question.size and question.size - (matches - len(options)) < self._needed
