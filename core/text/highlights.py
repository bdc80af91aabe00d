"""Where typed terms lie in an entry, and which of its letters to highlight."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from math import ceil
from operator import attrgetter
from string import punctuation

import regex

from core.text.folding import Folded
from core.text.terms import Term
from core.text.words import Span, Word

_GAP = regex.compile(r"[^\p{L}\p{M}\p{N}\n]*").match  # A line break separates a text from its aliases.
_LOWER_CASE_WORDS = bytes.maketrans(punctuation.encode(), b" " * len(punctuation)).lower()
_GAP_OF = attrgetter("gap")
_MAX_TRIES = 8  # places of a term's first word; it bounds the work for a text that repeats itself

Needle = tuple[str, bool, bool]  # a word, whether it may be unfinished, and whether it is another form


class Locator:
    """Finds one list of terms in the words of many entries."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self._terms = terms
        self._spaced = [
            ((f" {term.text}" if term.is_open else f" {term.text} ").encode(), len(term.text))
            for term in terms
            if len(term.words) == 1 and not term.is_form
        ]

    def standing_apart(self, text: str) -> list[Span] | None:
        """A short cut for `anywhere`, for the commonest case: single words, in an ASCII text that spells them."""
        if not text.isascii() or len(self._spaced) < len(self._terms):
            return None
        find, starts, spans = f" {text} ".encode().translate(_LOWER_CASE_WORDS).find, [-1], []
        for spaced, length in self._spaced:
            if (start := find(spaced)) in starts:
                return None
            starts.append(start)
            spans.append((start, start + length))
        return spans

    def in_a_row(self, words: list[Word], folded: str) -> list[Span] | None:
        """The span of each term, if they follow each other as typed."""
        if not (run := next(_runs(list(chain(*self._needles)), words, folded), None)):
            return None
        found = iter(run)
        return [
            (some[0].start, _end(some[-1], needles[-1], folded))
            for needles in self._needles
            if (some := list(islice(found, len(needles))))
        ]

    def anywhere(self, words: list[Word], folded: str) -> list[Span] | None:
        """The span of each term, if each has words of its own."""
        spans: list[Span] = [(0, 0)] * len(self._needles)
        taken = 0  # a bit for each letter
        for n in self._order:
            needles = self._needles[n]
            for run in _runs(needles, words, folded):
                letters = (1 << run[-1].end) - (1 << run[0].start)
                if not taken & letters:
                    taken |= letters
                    spans[n] = run[0].start, _end(run[-1], needles[-1], folded)
                    break
            else:
                return None
        return spans

    @cached_property
    def _needles(self) -> list[list[Needle]]:
        return [
            [
                (word, term.is_open and n == len(term.words), term.is_form)
                for n, word in enumerate(term.words, 1)
            ]
            for term in self._terms
        ]

    @cached_property
    def _order(self) -> list[int]:
        """An unfinished word chooses last, since it could take the place of a finished one."""
        terms = self._terms
        return sorted(range(len(terms)), key=lambda n: (terms[n].is_open, -len(terms[n].text)))


def highlights(text: Folded, terms: Sequence[Term], spans: Sequence[Span]) -> list[Span]:
    """Half-open ranges of code points in the text's own spelling, which never split a letter from its marks.

    Terms that stand in the text just as they were typed share one range. A term found in an alias has none.
    """
    merged: list[Span] = []
    last_gap = None
    for (start, end), gap in sorted(zip(spans, map(_GAP_OF, terms), strict=True)):
        if end > len(text.folded):
            break
        if merged and text.folded[merged[-1][1] : start] == last_gap:
            start = merged.pop()[0]
        merged.append((start, end))
        last_gap = gap
    return merged if text.original.isascii() else [text.span(start, end) for start, end in merged]


def _runs(needles: list[Needle], words: list[Word], folded: str) -> Iterator[list[Word]]:
    firsts = _fitting(needles[0], words)
    if len(needles) == 1 or not firsts:
        yield from ([first] for first in firsts)
        return
    by_start: dict[int, list[Word]] = {}
    for word in words:
        by_start.setdefault(word.start, []).append(word)
    for first in firsts[:_MAX_TRIES]:
        run = [first]
        for needle in needles[1:]:
            gap = _GAP(folded, end := run[-1].end)
            following = by_start.get(end, []) + by_start.get(gap.end() if gap else end, [])
            if not (fitting := _fitting(needle, following)):
                break
            run.append(fitting[0])
        else:
            yield run


def _fitting(needle: Needle, words: list[Word]) -> list[Word]:
    text, is_open, is_form = needle
    if is_open:
        return [word for word in words if word.text.startswith(text) and word.is_form == is_form]
    return [word for word in words if word.text == text and word.is_form == is_form]


def _end(word: Word, needle: Needle, folded: str) -> int:
    """Where its match ends. Of an unfinished word, that is only as far as was typed."""
    letters = len(needle[0])
    if letters == len(word.text):
        return word.end
    if folded.startswith(needle[0], word.start):
        return word.start + letters
    # The text spells the word with punctuation or in other letters, so the typed share is an estimate.
    return word.start + ceil(letters * (word.end - word.start) / len(word.text))
