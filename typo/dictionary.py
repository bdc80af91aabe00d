"""The words of English and of a collection's own language. A build stores them, so that nodes need no word lists."""

from functools import cache, partial
from typing import Any

from core.cache import Memo
from core.index.arrays import Arrays, strings_arrays
from core.index.flat import Strings
from core.text.folding import fold
from core.text.languages import english_words, frequencies, stop_words
from core.text.stems import are_inflections, stemming_languages, stems

_STEM_BYTES = 120
_COMMON = 2e-6  # a frequency in a language. Some of the rarer words in its list are misspellings.
# By the letters of a short singular: the most that its plural's frequency may be, as a share of its own.
_MOST_AS_PLURAL = {1: 0.0, 2: 0.4, 3: 3.0}


@cache
def dictionary_arrays(language: str) -> Arrays:
    shares = (pair for one in {"en", language} for pair in frequencies(one).items())
    common = {fold(word) for word, share in shares if share > _COMMON}
    lists = {
        "words": common,
        "rare": english_words() - common,
        "stops": map(fold, stop_words(language)),
        "no_plurals": filter(_only_looks_like_a_plural, frequencies("en")),
    }
    arrays: dict[str, Any] = {}
    for name, words in lists.items():
        arrays |= strings_arrays(name, sorted(word.encode() for word in words if word.isalpha()))
    return arrays


def _only_looks_like_a_plural(word: str) -> bool:
    """`tvs` is far rarer than `tv`, as a plural is. `gps` and `lens` are too common, and `ups` has no singular."""
    shares, singular = frequencies("en"), word[:-1]
    if not word.endswith("s") or len(singular) not in _MOST_AS_PLURAL:
        return False
    return (
        singular in stop_words("en")
        or shares[word] > shares.get(singular, 1) * _MOST_AS_PLURAL[len(singular)]
    )


class Dictionary:
    """One that is open for reading."""

    def __init__(self, language: str, arrays: Arrays) -> None:
        self.language, self._common, self._rare = language, Strings(arrays, "words"), Strings(arrays, "rare")
        self._no_plurals = Strings(arrays, "no_plurals")
        self.stems: Memo[str, set[str]] = Memo(
            partial(_stems, (self._common, self._rare), language), _size_of
        )
        stops = Strings(arrays, "stops")
        self.stop_words = frozenset(map(stops.text, range(stops.count)))

    def has(self, word: str) -> bool:
        """Whether the language has it, though the collection may not."""
        return _has(self._common, word) or _has(self._rare, word)

    def is_common(self, word: str) -> bool:
        return _has(self._common, word)

    def are_inflections(self, one: str, other: str) -> bool:
        if (plural := max(one, other)) == f"{min(one, other)}s" and _has(self._no_plurals, plural):
            return False
        languages = {stem.partition(" ")[0] for stem in self.stems[one] & self.stems[other]}
        return any(are_inflections(one, other, language) for language in languages)


def _has(words: Strings, word: str) -> bool:
    first, end = words.find(word.encode(), False)
    return bool(first < end)


def _stems(lists: tuple[Strings, ...], language: str, word: str) -> set[str]:
    """A word of the dictionary is in no other language. In Portuguese, `chair` would be a form of `chaos`."""
    possible = stemming_languages(word)
    is_known = possible[1:] and any(_has(words, word) for words in lists)
    return stems(word, {"en", language}.intersection(possible) if is_known else possible)


def _size_of(found: set[str]) -> int:
    return _STEM_BYTES * len(found)
