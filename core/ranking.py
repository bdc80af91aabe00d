"""The order of a reply. `Suggestion.explain` spells out what `score` computes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from operator import attrgetter
from typing import Any

import regex
from msgspec import Struct

from core.index.entries import Entry, Found
from core.policy import COSTS, GUESSING
from core.text.folding import fold
from core.text.highlights import highlights, initials

_COST = attrgetter("cost")
_REST_OF_WORD = regex.compile(r"(?:['’]?[\p{L}\p{M}])+")  # no digit, which would make another number


class Suggestion(Struct, gc=False):
    entry: Entry
    match: str  # prefix, inner, typo, abbreviation or layout; from an overlay, pinned, history or trending
    needle: str  # the folded text to highlight
    origin: str  # the layer that found it
    inner: bool = False
    cost: float = 0.0

    @property
    def score(self) -> float:
        return self.entry.popularity - self.cost - self.inner * COSTS.inner

    def explain(self) -> dict[str, Any]:
        return {
            "origin": self.origin,
            "read_as": self.needle,
            "popularity": round(self.entry.popularity, 2),
            "slip_cost": round(self.cost, 2),
            "inner_cost": self.inner * COSTS.inner,
            "score": round(self.score, 2),
        }

    def public(self) -> dict[str, Any]:
        """What a client sees: never a count or a score."""
        entry = self.entry
        spans = highlights(entry.text, self.needle)
        match = self.match
        if self.needle and not spans and match in ("prefix", "inner"):  # It was not its text that matched.
            if entry.aliases:
                match = "alias"
            elif entry.variant:
                match, spans = "initials", initials(entry.text, self.needle)
        shown = {"text": entry.text, "match": match, "highlights": spans}
        return {**shown, "data": entry.data} if entry.data else shown


Allowed = Callable[[Entry], bool]


def matches(
    lookups: Sequence[Found], typed: str, size: int, origin: str, allowed: Allowed | None
) -> tuple[list[Suggestion], bool]:
    """The prefix matches of each look-up in turn, then the inner ones, and whether that is surely all."""
    chosen: dict[str, Suggestion] = {}
    sure = True
    for inner, run in [(False, found.prefix) for found in lookups] + [
        (True, found.inner) for found in lookups
    ]:
        if len(chosen) == size:
            break
        entries = filter(allowed, run) if allowed else iter(run)
        for entry in entries if chosen or inner else _own_text_first(entries, typed):
            if (name := entry.name) not in chosen:
                chosen[name] = Suggestion(entry, "inner" if inner else "prefix", typed, origin, inner)
                if len(chosen) == size:
                    break
        else:
            sure = sure and run.whole
    listed = list(chosen.values())
    if typed.endswith(" "):  # A space asks for what comes next, so the typed text itself goes after that.
        finished = typed[:-1]
        listed.sort(key=lambda one: (one.inner, _folds_to(one.entry.text, finished)))
    return listed, sure


def _folds_to(text: str, folded: str) -> bool:
    return (text.lower() if text.isascii() else fold(text)) == folded


def _own_text_first(entries: Iterator[Entry], typed: str) -> Iterator[Entry]:
    """Keep the first place for a completion of what was typed, ahead of entries found by an alias."""
    by_alias: list[Entry] = []
    for entry in entries:
        if not entry.aliases or f"{fold(entry.text)} ".startswith(typed):
            return chain([entry], by_alias, entries)
        by_alias.append(entry)
    return iter(by_alias)


def best_guesses(guesses: Iterable[Suggestion], exact: Sequence[Suggestion], size: int) -> list[Suggestion]:
    """One place for each entry, under its likeliest reading."""
    taken = {suggestion.entry.name for suggestion in exact}
    chosen: list[Suggestion] = []
    for guess in sorted(guesses, key=lambda guess: (-guess.score, guess.entry.rank, guess.needle)):
        if (name := guess.entry.name) not in taken:
            taken.add(name)
            chosen.append(guess)
            if len(chosen) == size:
                break
    return chosen


def blend(
    exact: list[Suggestion], guesses: list[Suggestion], doubted: Sequence[str], size: int
) -> list[Suggestion]:
    """The best exact match, then the other matches and the strong guesses by score.

    A guess pushes out only an inner match or one that repeats a doubted word, never a sound completion.
    """
    if not exact:
        return guesses[:size]
    first, *rest = exact
    if not guesses or guesses[0].score < first.score - GUESSING.rival_margin:
        return exact
    spare = [s for s in rest if s.inner or not set(doubted).isdisjoint(fold(s.entry.text).split())]
    room = min(size - len(exact) + len(spare), int(size * GUESSING.rival_share))
    waiting = list(islice(guesses, room))
    blended = [first]
    for suggestion in rest:
        while waiting and waiting[0].score > suggestion.score:
            blended.append(waiting.pop(0))
        blended.append(suggestion)
    blended += waiting
    for suggestion in reversed(blended[1:]):
        if len(blended) > size and (suggestion.cost or suggestion in spare):
            blended.remove(suggestion)
    return blended


def correction(suggestions: Sequence[Suggestion]) -> str | None:
    """The "did you mean": the words of the best guess that stand for the typed ones, in its spelling."""
    guess = next(filter(_COST, suggestions), None)
    if guess is None or guess.match == "abbreviation":
        return None
    first = next(suggestion for suggestion in suggestions if suggestion.match not in ("pinned", "history"))
    if guess.score < first.score or first.match == "trending":
        return None
    text = guess.entry.text
    spans = highlights(text, guess.needle)
    if not spans:  # it was an alias that was misspelled
        return text
    start, end = spans[0][0], spans[-1][1]
    return text[start : rest.end() if (rest := _REST_OF_WORD.match(text, end)) else end]
