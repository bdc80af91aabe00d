"""The words of English and of a collection's own language. A build stores them, so that nodes need no word lists."""

from functools import cache, partial

from core.cache import Memo
from core.index.arrays import Arrays, strings_arrays
from core.index.flat import Strings
from core.text.folding import fold
from core.text.languages import frequencies, stop_words
from core.text.stems import stemming_languages, stems

_STEM_BYTES = 120
_REAL = 2e-6  # a frequency in a language


@cache
def dictionary_arrays(language: str) -> Arrays:
    real = {
        fold(word) for one in {"en", language} for word, share in frequencies(one).items() if share > _REAL
    }
    words = sorted(word.encode() for word in real if word.isalpha())
    stops = sorted(word.encode() for word in map(fold, stop_words(language)) if word.isalpha())
    return strings_arrays("words", words) | strings_arrays("stops", stops)


class Dictionary:
    """One that is open for reading."""

    def __init__(self, language: str, arrays: Arrays) -> None:
        self.language, self._words = language, Strings(arrays, "words")
        self.stems: Memo[str, set[str]] = Memo(partial(_stems, self._words, language), _size_of)
        stops = Strings(arrays, "stops")
        self.stop_words = frozenset(map(stops.text, range(stops.count)))

    def has(self, word: str) -> bool:
        """Whether the language has it, though the collection may not."""
        return _has(self._words, word)


def _has(words: Strings, word: str) -> bool:
    first, end = words.find(word.encode(), False)
    return bool(first < end)


def _stems(words: Strings, language: str, word: str) -> set[str]:
    """A word of the dictionary is in no other language. In Portuguese, `chair` would be a form of `chaos`."""
    possible = stemming_languages(word)
    return stems(
        word, {"en", language}.intersection(possible) if possible[1:] and _has(words, word) else possible
    )


def _size_of(found: set[str]) -> int:
    return _STEM_BYTES * len(found)
