"""When two texts are one search: they differ only in spacing, punctuation or a plural."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial

from core.text.folding import fold
from core.text.stems import stem
from core.text.words import Words, is_plain, words_of

_NUMBER = re.compile(r"\d+(?:[.,:/-]\d+)*%?|(?<!\S)\.(?=[a-z])")  # or the dot of `.net`
_PLURAL_ENDING = re.compile(r"(?:ies|es|en|[seyn])$")
_UMLAUT_PLURAL = re.compile(r"([äöü]u?[^aeiouäöü]+)e$|(äus)er$")  # Bäume, Häuser
_SHORTEST_PLURAL = 4  # `ups` and `xs` are none
_SHORTEST_JOINED_PLURAL = 7
_CACHED_WORDS = 30_000


def squashed(name: str) -> str:
    """A text in lower case with no spaces or punctuation. Its numbers follow, so that `1.5` is not `15`."""
    return " ".join([_letters(name), *_NUMBER.findall(name)])


def singular_keys(name: str, languages: Iterable[str]) -> list[Words]:
    """Two texts are one search if they share a key. Each key is the text's numbers, and then its words."""
    if is_plain(name):  # most texts, and far quicker
        numbers, words = "", name.split()
    else:
        numbers = " ".join(_NUMBER.findall(name))
        words = list(filter(None, map(_letters, name.casefold().split())))
    joined = "".join(words)
    keys: list[Words] = [(numbers, joined)]
    if joined.endswith("s") and len(joined) >= _SHORTEST_JOINED_PLURAL and _may_be_plural(words[-1]):
        keys.append((numbers, joined[:-1]))
    for language in languages:
        keys.append((numbers, *map(_singulars(language), words)))
        if language == "de":
            keys.append((numbers, *[_UMLAUT_PLURAL.sub(_without_umlaut, word) for word in words]))
    return keys


def _may_be_plural(word: str) -> bool:
    return len(word) >= _SHORTEST_PLURAL and word.isalpha()


def _without_umlaut(plural: re.Match[str]) -> str:
    return fold(plural[1] or plural[2])


def _letters(name: str) -> str:
    return name if name.isalpha() else "".join(words_of(name))


@cache
def _singulars(language: str) -> Callable[[str], str]:
    return lru_cache(_CACHED_WORDS)(partial(_singular, language))


def _singular(language: str, word: str) -> str:
    """The stem keeps `care` from `car`, and the rest of the word `university` from `universe`."""
    root = stem(word, language) if _may_be_plural(word) else word
    return f"{root} {_PLURAL_ENDING.sub('', word)}"
