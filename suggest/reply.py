"""A list as its readers see it: clients get texts and highlights, and operators also get the scores."""

from collections.abc import Sequence
from typing import Any

import regex

from core.text.folding import Folded
from core.text.highlights import Locator, highlights
from core.text.terms import Term, terms_of
from core.text.words import Span
from suggest.profile import PROFILE
from suggest.score import Candidate

_REST_OF_WORD = regex.compile(r"(?:['’]?[\p{L}\p{M}])*")  # no digit, which would make another number
_REST_OF_PART = regex.compile(r"[\p{Ll}\p{M}]*")
# An input method shows these while a word is still being composed.
_COMPOSED_SCRIPT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Hangul}]")
_CORRECTING = ("typo", "layout")


def public(candidate: Candidate) -> dict[str, Any]:
    """What a client sees: never a count or a score."""
    entry = candidate.entry
    match, spans = _shown_match(candidate)
    shown = {"text": entry.text, "match": match, "highlights": spans}
    return {**shown, "data": entry.data} if entry.data else shown


def explain(candidate: Candidate) -> dict[str, Any]:
    """The score is the popularity less the costs. Suggestions in the slot "by score" are in its order."""
    return {
        "slot": candidate.slot,
        "origin": candidate.origin,
        "read_as": candidate.read_as,
        "popularity": round(candidate.popularity, 2),
        "costs": {name: round(cost, 2) for name, cost in candidate.costs},
        "score": round(candidate.score, 2),
    }


def correction(typed: str, suggestions: Sequence[Candidate]) -> str | None:
    """The "did you mean": the words of the best guess that stand for the typed ones, in its spelling."""
    guesses = [one for one in suggestions if one.match in _CORRECTING]
    if not guesses or _COMPOSED_SCRIPT.search(typed):
        return None
    guess = guesses[0]
    first = next(one for one in suggestions if one.match not in ("pinned", "history"))
    if first is not guess and (
        first.match == "trending" or guess.score < first.loose_score + PROFILE.correction_margin
    ):
        return None
    if guess.highlights is not None:
        rest = _REST_OF_PART.match(guess.entry.text, guess.highlights[-1][1]) if guess.highlights else None
        return guess.entry.text[: rest.end() if rest else None]
    text = Folded(guess.entry.text)
    terms, spans = _located(guess)
    if not spans or any(end > len(text.folded) for _, end in spans):  # It was an alias that was misspelled.
        return guess.entry.text
    words = []
    for term, span in zip(terms, spans, strict=True):
        start, end = text.span(*span)
        rest = _REST_OF_WORD.match(text.original, end) if term.is_open or term is terms[-1] else None
        words += [text.original[start : rest.end() if rest else end], term.gap]
    return "".join(words[:-1])


def _shown_match(candidate: Candidate) -> tuple[str, list[Span]]:
    entry, match, read_as = candidate.entry, candidate.match, candidate.read_as
    if candidate.highlights is not None:
        return match, candidate.highlights
    if not (length := len(read_as.rstrip())):
        return match, []
    if not candidate.spans and entry.text.isascii():  # nearly every time, and far quicker
        lower = f"{entry.text.lower()} "
        if (at := 0 if lower.startswith(read_as) else lower.find(f" {read_as}") + 1 or -1) >= 0:
            return match, [(at, at + length)]
    text = Folded(entry.text)
    if not candidate.spans and f"{text.folded} ".startswith(read_as):
        return match, [text.span(0, length)]
    terms, spans = _located(candidate)
    if (shown := highlights(text, terms, spans)) or match not in ("prefix", "inner", "words"):
        return match, shown
    return "alias" if entry.aliases else match, []


def _located(candidate: Candidate) -> tuple[Sequence[Term], Sequence[Span]]:
    """The terms that it matched, and their spans. A pin may have none."""
    if candidate.spans:
        return candidate.terms, candidate.spans
    _, terms = terms_of(candidate.read_as)
    if not 0 < len(terms) <= PROFILE.max_words:
        return (), ()
    text, locator = candidate.entry.searchable(), Locator(terms)
    words = candidate.entry.words(text)
    spans = locator.in_a_row(words, text.folded) or locator.anywhere(words, text.folded)
    return (terms, spans) if spans else ((), ())
