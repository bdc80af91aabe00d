"""What a reply says beside its list: the "did you mean" for clients, and the scores for operators."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import regex

from core.text.highlights import highlights
from suggest.profile import PROFILE
from suggest.score import Candidate, Suggestion

_REST_OF_WORD = regex.compile(r"(?:['’]?[\p{L}\p{M}])*")  # no digit, which would make another number
_REST_OF_PART = regex.compile(r"[\p{Ll}\p{M}]*")
# An input method shows these while a word is still being composed.
_COMPOSED_SCRIPT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Hangul}]")
_CORRECTING = ("typo", "layout")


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
    }


def correction(typed: str, suggestions: Sequence[Suggestion]) -> str | None:
    """The "did you mean": the words of the best guess that stand for the typed ones, in its spelling."""
    guesses = [one for one in suggestions if one.match in _CORRECTING]
    if not guesses or _COMPOSED_SCRIPT.search(typed):
        return None
    guess, first = guesses[0], next(one for one in suggestions if one.match not in ("pinned", "history"))
    if first is not guess and (
        first.match == "trending" or guess.score < first.score + PROFILE.correction_margin
    ):
        return None
    text: str = guess.text
    if not isinstance(guess, Candidate):
        spans, terms = guess.spans(), [column.term for column in guess.rewrite.columns]
        if len(spans) < len(terms):  # It was an alias that was misspelled.
            return text
        words = [text[start:end] + term.gap for (start, end), term in zip(spans[:-1], terms, strict=False)]
        return "".join(words) + _to_the_end_of(_REST_OF_WORD, text, *spans[-1])
    if guess.highlights is not None:
        return _to_the_end_of(_REST_OF_PART, text, 0, guess.highlights[-1][1]) if guess.highlights else text
    found = highlights(text, guess.read_as)
    return _to_the_end_of(_REST_OF_WORD, text, found[0][0], found[-1][1]) if found else text


def _to_the_end_of(rest: regex.Pattern[str], text: str, start: int, end: int) -> str:
    found = rest.match(text, end)
    return text[start : found.end() if found else end]
