"""A typed text as the terms that an entry must hold, in any order."""

import re
from functools import lru_cache

import regex
from msgspec import Struct

from core.text.folding import Folded, clean
from core.text.words import Word, Words, is_plain, is_symbol, is_unspaced, placed_words

_IS_EMOJI = regex.compile(r"\p{Extended_Pictographic}|\p{Regional_Indicator}").match
_ENDS_A_NAME = regex.compile(r"(?<=\p{L}[+#]*)[+#]+(?![\p{L}\p{N}])").match  # as in c++ and c#
_PLAIN_TERMS = re.compile("[a-z]+ ?").findall
_WITHIN_A_NUMBER = frozenset(".,/:-")


class Term(Struct, frozen=True, cache_hash=True, gc=False):
    """Words that must follow each other. Most terms have one, but `64gb`, `1/2` and `预算` have two."""

    words: Words
    text: str  # as typed, and folded
    gap: str  # what was typed after it
    is_open: bool = False  # whether its last word may be unfinished
    is_form: bool = False  # whether to look among the entries' other forms
    spelling: str = ""  # as typed, in lower case but with its accents, if that differs from `text`

    @property
    def has_number(self) -> bool:
        return any(map(str.isdigit, self.words))

    @property
    def is_one_word(self) -> bool:
        """Whether it is a single run of letters, in a script with spaces."""
        word = self.words[0]
        if len(self.words) > 1:
            return False
        return (
            word.isalpha() if word.isascii() else not (word.isdigit() or is_symbol(word) or is_unspaced(word))
        )

    def replaced(self, *words: str, is_open: bool = False, is_form: bool = False) -> "Term":
        return Term(words, " ".join(words), self.gap or ("" if is_open else " "), is_open, is_form)


def terms_of(typed: str) -> tuple[str, tuple[Term, ...]]:
    """What comes before the first term, and the terms. Together they spell the folded text."""
    text = clean(typed) + (" " if typed[-1:].isspace() else "")
    if is_plain(text):
        return "", plain_terms(text)
    folded = Folded(text)
    runs = _runs(_meant_words(folded.folded), folded.folded)
    starts = [*(run[0].start for run in runs), len(folded.folded)]
    return folded.folded[: starts[0]], tuple(
        _term(folded, run, end) for run, end in zip(runs, starts[1:], strict=True)
    )


def plain_terms(text: str) -> tuple[Term, ...]:
    """The same, far quicker, for a text of nothing but lower-case ASCII letters and spaces."""
    return tuple(map(_plain_term, _PLAIN_TERMS(text)))


@lru_cache(maxsize=10_000)
def _plain_term(typed: str) -> Term:
    word = typed.rstrip()
    return Term((word,), word, typed[len(word) :], is_open=word == typed)


def _meant_words(folded: str) -> list[Word]:
    """People type `&` or `$` where the entry has none, so most symbols count only if there is nothing else."""
    words = placed_words(folded)
    meant = [
        one
        for one in words
        if not is_symbol(one.text) or _IS_EMOJI(one.text) or _ENDS_A_NAME(folded, one.start)
    ]
    return meant or words


def _runs(words: list[Word], folded: str) -> list[list[Word]]:
    runs: list[list[Word]] = []
    for word in words:
        if runs and _belong_together(runs[-1][-1].text, folded[runs[-1][-1].end : word.start], word.text):
            runs[-1].append(word)
        else:
            runs.append([word])
    return runs


def _belong_together(before: str, gap: str, after: str) -> bool:
    if gap == "'":
        return after == "s"
    if gap:
        return gap in _WITHIN_A_NUMBER and before.isdigit() and after.isdigit()
    return bool(is_unspaced(before)) == bool(is_unspaced(after))


def _term(typed: Folded, run: list[Word], next_start: int) -> Term:
    start, end = run[0].start, run[-1].end
    text, gap = typed.folded[start:end], typed.folded[end:next_start]
    spelling = typed.spelling(start, end).lower()
    is_open = end == len(typed.folded)
    return Term(
        tuple(word.text for word in run), text, gap, is_open, spelling=spelling if spelling != text else ""
    )
