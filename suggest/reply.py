"""What a reply says beside its list: the "did you mean" for clients, and the scores for operators."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import regex

from core.text.highlights import highlights
from core.text.words import Span
from suggest.profile import PROFILE
from suggest.score import Candidate, Suggestion

_REST_OF_WORD = regex.compile(r"(?:['’]?[\p{L}\p{M}])*")  # no digit, which would make another number
_REST_OF_PART = regex.compile(r"[\p{Ll}\p{M}]*")
# An input method shows these while a word is still being composed.
_COMPOSED_SCRIPT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Hangul}]")
CORRECTING = ("typo", "layout")


def explain(suggestion: Suggestion) -> dict[str, Any]:
    """The score is the popularity less the costs. Suggestions in the slot "by score" are in its order."""
    costs: dict[str, float] = defaultdict(float)
    for name, cost in suggestion.costs:
        costs[name] += cost
    return {
        "slot": suggestion.slot,
        "origin": suggestion.origin,
        "read_as": suggestion.read_as,
        "popularity": round(suggestion.popularity, 2),
        "costs": {name: round(cost, 2) for name, cost in costs.items()},
        "score": round(suggestion.score, 2),
        "id": suggestion.entry.id if suggestion.entry.rank >= 0 else "",
    }


def correction(typed: str, suggestions: Sequence[Suggestion]) -> str | None:
    """The "did you mean": the words of the best guess that stand for the typed ones, in its spelling."""
    guesses = [one for one in suggestions if one.match in CORRECTING]
    if not guesses or _COMPOSED_SCRIPT.search(typed):
        return None
    guess, first = guesses[0], next(one for one in suggestions if one.match not in ("pinned", "history"))
    if first is not guess and (
        first.match == "trending" or guess.score < first.score + PROFILE.correction_margin
    ):
        return None
    return mended(guess)


def mended(guess: Suggestion) -> str:
    """The typed text as that entry matched it."""
    text: str = guess.text
    if isinstance(guess, Candidate):
        if guess.mended:
            return guess.mended
        found = highlights(text, guess.read_as)
        return (
            _to_the_end_of(_REST_OF_WORD, text, found[0][0], found[-1][1]) if found else guess.read_as.strip()
        )
    words = []
    for typed, choice, span in guess.picks():
        if choice.mended or not span:
            word = choice.mended or choice.term.text
        else:
            word = _to_the_end_of(_REST_OF_WORD, text, *span)
        words.append(word + typed.gap)
    return "".join(words).rstrip()


def mended_name(text: str, spans: Sequence[Span]) -> str:
    """The same for a name in code: up to the end of the last part that was typed."""
    return _to_the_end_of(_REST_OF_PART, text, 0, spans[-1][1]) if spans else text


def _to_the_end_of(rest: regex.Pattern[str], text: str, start: int, end: int) -> str:
    found = rest.match(text, end)
    return text[start : found.end() if found else end]
