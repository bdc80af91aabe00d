"""The keys under which an entry is found. Each ends in a space, so that a finished word can be asked for.

A text key is `locale|folded text`, where the global list has the locale "". A word key starts with a
capital letter for its kind, which no folded text holds.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import attrgetter

import regex
from rapidfuzz.distance import Prefix

from core.text.folding import Folded, fold, identity
from core.text.terms import Term
from core.text.words import Word, is_plain, is_symbol

MAX_KEY_BYTES = 480  # LMDB takes 511
MAX_INNER_KEYS = 32

WORD = "W"
FORM = "F"  # another form of a word
PAIR = "P"  # two words that follow each other
TWICE = "T"  # the start that two of the entry's words share

SCOPE, LOCALE, ID = "SCOPE", "LOCALE", "ID"  # the reserved facets. A declared one is in lower case.
COUNTED = "ORIGIN:counted"  # the value of one more, for the entries that come from what people wrote

_START = attrgetter("start")
# Punctuation that people leave out or type as a space. Between digits it is a part of the number.
_PUNCTUATION = regex.compile(r"(?V1)(?<!\d)[\p{P}--[#@*&]]+|[\p{P}--[#@*&]]+(?!\d)")


def text_key(locale: str, folded: str) -> str:
    return _cut(f"{locale}|{folded}")


def is_cut_short(locale: str, folded: str) -> bool:
    """Whether the text is too long for its key to hold it whole."""
    return len(folded) * 8 > MAX_KEY_BYTES and not text_key(locale, folded).endswith(folded)


def facet_key(value: str) -> str:
    """`value` is like `kind:class`. It ends in a line break, since a value may hold spaces."""
    return _cut(value)[: MAX_KEY_BYTES - 1] + "\n"


def facet_keys(locale: str, facets: Iterable[str], row_id: str) -> list[str]:
    """All but those of its scopes."""
    values = (*facets, f"{LOCALE}:{locale}", *([f"{ID}:{row_id}"] if row_id else ()))
    return [facet_key(value) for value in values]


def spellings(name: str) -> list[str]:
    """The folded text, and the same without its punctuation."""
    if name and is_plain(name):
        return [name]
    folded = fold(name)
    bare = (" ".join(_PUNCTUATION.sub(gap, folded).split()) for gap in (" ", ""))
    return [one for one in dict.fromkeys([folded, *bare]) if one]


def text_keys(locale: str, text: str, aliases: Sequence[str] = ()) -> list[str]:
    forms = spellings(text)
    for alias in aliases:
        forms += spellings(alias)
    if not text.isascii():  # The unfolded form lets a typed accent prefer the entries that have it.
        forms.append(identity(text))
    return list({text_key(locale, f"{form} "): None for form in forms})


def inner_keys(locale: str, text: Folded, words: list[Word]) -> list[str]:
    """The text from each later word on. They serve where there is no index of words: in the engine, and in overlays."""
    starts = sorted({word.start for word in words if word.start and not word.is_form})[:MAX_INNER_KEYS]
    rests = (text.folded[start:].partition("\n")[0] for start in starts)
    return list(dict.fromkeys(text_key(locale, f"{rest} ") for rest in rests))


def word_keys(words: list[Word]) -> list[str]:
    own = sorted([word for word in words if not word.is_form], key=_START)
    keys = [f"{FORM if word.is_form else WORD}{word.text} " for word in words]
    keys += [f"{PAIR}{word.text} {following.text} " for word, following in _pairs(own)]
    alike = pairwise(sorted([f"{word.text} " for word in own]))
    keys += [f"{TWICE}{a[: Prefix.similarity(a, b)].rstrip()} " for a, b in alike if a[0] == b[0]]
    return list(dict.fromkeys(map(_cut, keys)))


def keys_in_a_row(words: Sequence[str], *, is_open: bool) -> list[str]:
    """What the keys start with that an entry has if it holds these words one after the other."""
    keys = [f"{PAIR}{word} {following} " for word, following in pairwise(words)] or [f"{WORD}{words[0]} "]
    keys[-1] = keys[-1][:-1] if is_open else keys[-1]
    return list(map(_cut, keys))


def term_keys(term: Term) -> list[str]:
    """What the keys start with that an entry has if it holds the term."""
    if len(term.words) > 1:
        return keys_in_a_row(term.words, is_open=term.is_open)
    return [_cut(f"{FORM if term.is_form else WORD}{term.words[0]}{'' if term.is_open else ' '}")]


def twice_keys(terms: Sequence[Term]) -> list[str]:
    """In `new n`, the second word is no match for `new` itself. So the entry needs two words that start with `n`."""
    if len({term.text[0] for term in terms}) == len(terms):
        return []
    words = [term for term in terms if len(term.words) == 1 and not term.is_form]
    spaced = "".join([f" {term.words[0]} " for term in words])
    starts = [term.words[0] + ("" if term.is_open else " ") for term in words]
    return [_cut(TWICE + start) for start in starts if spaced.count(f" {start}") > 1]


def _pairs(words: list[Word]) -> Iterable[tuple[Word, Word]]:
    """Each word with those that start next, and past a symbol also with those after that."""
    starts = [word.start for word in words]
    for word in words:
        last_start = None
        for following in words[(first := bisect_left(starts, word.end)) : first + 12]:
            if last_start is not None and following.start > last_start:
                break
            yield word, following
            if following.text.isalnum() or not is_symbol(following.text):
                last_start = following.start


def _cut(key: str) -> str:
    return key if len(key) * 4 <= MAX_KEY_BYTES else key.encode()[:MAX_KEY_BYTES].decode(errors="ignore")
