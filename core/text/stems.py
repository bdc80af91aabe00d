"""Which words are forms of each other, such as a singular and its plural.

They share a Snowball stem, which is how they are found. So do `universe` and `university`, hence `are_inflections`.
"""

import re
from collections.abc import Iterable
from functools import cache

import regex
import Stemmer

_BY_SCRIPT = {
    regex.compile(r"\p{Latin}"): ("en", "de", "fr", "es", "it", "nl", "pt", "sv", "da", "nb", "fi", "tr"),
    regex.compile(r"\p{Cyrillic}"): ("ru",),
    regex.compile(r"\p{Greek}"): ("el",),
    regex.compile(r"\p{Arabic}"): ("ar",),
    regex.compile(r"\p{Devanagari}"): ("hi",),
}
_STEMMED = {language for languages in _BY_SCRIPT.values() for language in languages}
# The English plurals that Snowball leaves alone.
_PLURAL = re.compile(r"(?<=[aeilr])ves$|(?<=i)fe$|(?<=^[^aeiou]{2})s$|(?<=^[^aeiou]{3})s$")
_IRREGULAR = {
    "children": "child", "feet": "foot", "geese": "goose", "men": "man", "mice": "mouse", "teeth": "tooth",
    "women": "woman",
}  # fmt: skip
_ENGLISH_PLURALS = (("", "s"), ("", "es"), ("y", "ies"), ("f", "ves"), ("fe", "ves"))
_LONGEST_ENDING = 3


def are_inflections(one: str, other: str, language: str) -> bool:
    """For two words with one stem in that language. In English, `-ing` and `-ed` make other things: `dressing`."""
    if language != "en":
        return abs(len(one) - len(other)) <= _LONGEST_ENDING
    singular, plural = sorted((one, other), key=len)
    return (
        _IRREGULAR.get(one) == other
        or _IRREGULAR.get(other) == one
        or any(plural == singular.removesuffix(end) + ending for end, ending in _ENGLISH_PLURALS)
    )


def stemming_languages(word: str) -> tuple[str, ...]:
    """Those that are written in the word's script."""
    return next((languages for script, languages in _BY_SCRIPT.items() if script.match(word)), ())


def stems(word: str, languages: Iterable[str]) -> set[str]:
    """Each is marked with its language, so that the German stem of `care` does not meet the English `car`."""
    found = {f"{language} {_stemmer(language).stemWord(word)}" for language in languages}
    singular = _IRREGULAR.get(word) or _PLURAL.sub(lambda ending: "" if ending[0] == "s" else "f", word)
    return found if singular == word else found | {f"en {_stemmer('en').stemWord(singular)}"}


def stem(word: str, language: str) -> str:
    """A language that Snowball lacks is stemmed as English."""
    return str(_stemmer(language if language in _STEMMED else "en").stemWord(word))


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language.replace("nb", "no"), 0)
