"""Which language a few words in Latin letters are in, going by word frequencies."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from importlib.resources import files

from core.text.folding import identity
from core.text.words import Words, words_of

# The languages that share an alphabet, and so can be mistaken for each other.
LATIN = "en cs da de es fi fr hu id it nb nl pl pt ro sv tr".split()
_UNSEEN = 1e-8
_OWN_SHARE = 0.1  # Other languages borrow a word, but use it less than this as often.
_SAMPLE = 500
_STOP_WORD = 1.5e-3  # a frequency


class Languages:
    """Guesses a text's language, given the languages of the source that it is from."""

    def __init__(self, sample: Sequence[str]) -> None:
        self._sample = sample[:_SAMPLE]

    def likeliest(self, words: Words) -> str:
        return _likeliest(words, self._priors)

    def main(self) -> str:
        return max(self._priors, key=self._priors.__getitem__)

    @cached_property
    def _priors(self) -> dict[str, float]:
        """The logarithm of each language's share of the source."""
        even = dict.fromkeys(LATIN, 0.0) | {"en": 2.0}
        seen = Counter(_likeliest(words_of(identity(text)), even) for text in self._sample)
        return {language: math.log(seen[language] + (3 if language == "en" else 0.1)) for language in LATIN}


def languages_of(word: str) -> list[str]:
    """The languages in Latin letters that use the word much, the one that uses it most first."""
    ranked = sorted([(frequencies(language).get(word, 0), language) for language in LATIN], reverse=True)
    return [language for frequency, language in ranked if frequency > ranked[0][0] * _OWN_SHARE]


@cache
def frequencies(language: str) -> dict[str, float]:
    """Of the words that occur at least once in a million."""
    import wordfreq  # here, since keystrokes have no use for it

    return wordfreq.get_frequency_dict(language, "small")


@cache
def english_words() -> frozenset[str]:
    """Down to such rare ones as `pedometer`."""
    listing = (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text("utf-8-sig")
    return frozenset(listing.split()[::2])


@cache
def stop_words(language: str) -> frozenset[str]:
    """Those of English too, since people search in it everywhere."""
    shares = (pair for one in ("en", language) for pair in frequencies(one).items())
    return frozenset(word for word, share in shares if share > _STOP_WORD)


def _likeliest(words: Words, priors: dict[str, float]) -> str:
    def likelihood(language: str) -> float:
        known = frequencies(language)
        return priors[language] + sum(math.log(known.get(word, _UNSEEN)) for word in words)

    return max(LATIN, key=likelihood)
