"""The words of English and of a collection's own language. A build stores them, so that nodes need no word lists."""

from functools import cache

from core.index.arrays import Arrays, strings_arrays
from core.index.flat import Strings
from core.text.folding import fold
from core.text.languages import frequencies, stop_words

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
        stops = Strings(arrays, "stops")
        self.stop_words = frozenset(map(stops.text, range(stops.count)))

    def has(self, word: str) -> bool:
        """Whether the language has it, though the collection may not."""
        first, end = self._words.find(word.encode(), False)
        return bool(first < end)
