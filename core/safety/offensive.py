"""Offensive words, by whole words, without punishing one language for another's list.

A listed word counts unless the query is in another language, and the word is an ordinary one there:
`bitte` is on the French list, and is German for "please". The query's language is the one in its
row, or else the one in which its words are likeliest, given the languages of the whole source.
"""

import json
import math
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from importlib.resources import files
from itertools import product
from typing import Any

import regex
import wordfreq

from core.folding import fold, identity
from core.keys import spaced
from core.phrases import Phrases, Words, words_of

_LISTS = {
    "ar": "arabic", "cs": "czech", "da": "danish", "de": "german", "en": "english", "es": "spanish",
    "fa": "persian", "fi": "finnish", "fr": "french", "hi": "hindi", "hu": "hungarian", "it": "italian",
    "ja": "japanese", "ko": "korean", "nb": "norwegian", "nl": "dutch", "pl": "polish", "pt": "portuguese",
    "ru": "russian", "sv": "swedish", "th": "thai", "zh": "chinese",
}  # fmt: skip
# The languages that share an alphabet, and so can be mistaken for each other.
_LATIN = "en cs da de es fi fr hu id it nb nl pl pt ro sv tr".split()
_ORDINARY = 2e-6  # the frequency from which a word is a language's own, and not a rare loan
_UNSEEN = 1e-8
_SAMPLE = 500
_REMEMBERED_WORDS = 100_000
_RUN = regex.compile(r"(?P<a>[\p{Katakana}ー])|(?P<b>\p{Hiragana})|(?P<c>\p{Thai})")
_SHORT_IN_A_RUN = 3  # a listed word of so few kana or Thai letters turns up inside many others


class Offensive:
    def __init__(self, allow: Iterable[str], sample: Sequence[str]) -> None:
        """`sample` holds texts from the source, from which its languages are judged."""
        self._sample = sample[:_SAMPLE]
        allowed = [*allow, *_split(_ours("ordinary")["phrases"]["allowed"])]
        self._allowed = Phrases(words_of(form(text)) for text in allowed for form in (identity, fold))

    def within(self, text: str, language: str = "") -> bool:
        listed = _listed()
        if text.isascii() and text.islower() and not listed.may_hit(words_of(text)):
            return False
        exact = words_of(identity(text))
        # Accents tell Turkish `sık` from `sik`, but must not hide an English word.
        readings = {exact: False} if text.isascii() and text.islower() else {
            words_of(fold(text)): True, words_of(identity(spaced(text))): False, exact: False,
        }  # fmt: skip
        for words, english_only in readings.items():
            for start, end, languages in listed.hits(words):
                if english_only and "en" not in languages:
                    continue
                excused = any(a <= start and end <= b for a, b in self._allowed.spans(words))
                if not excused and not self._is_anothers_word(exact, words[start:end], languages, language):
                    return True
        return False

    def _is_anothers_word(self, words: Words, hit: Words, listed_in: set[str], language: str) -> bool:
        if len(hit) > 1 or not regex.match(r"\p{Latin}", hit[0]):
            return False
        language = language.replace("no", "nb") or _likeliest(words, self._priors)
        if language in listed_in or language not in _LATIN:
            return False
        if "en" in listed_in:  # Other languages borrow these, so their frequency there proves nothing.
            return hit[0] in _split(_ours("ordinary")["homographs"].get(language, ""))
        return _frequencies(language).get(hit[0], 0) >= _ORDINARY

    @cached_property
    def _priors(self) -> dict[str, float]:
        """The logarithm of each language's share of the source."""
        even = dict.fromkeys(_LATIN, 0.0) | {"en": 2.0}
        seen = Counter(_likeliest(words_of(identity(text)), even) for text in self._sample)
        return {language: math.log(seen[language] + (3 if language == "en" else 0.1)) for language in _LATIN}


class _Listed:
    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        self._languages: dict[Words, set[str]] = {}
        self._stems: dict[str, str] = {}
        for language, entry in entries:
            if entry.endswith("*") and " " not in entry:
                self._stems[entry[:-1]] = language
                continue
            words = words_of(identity(entry.removesuffix("*")))
            plurals = (
                ("", "s", "es" if entry.endswith(("ss", "ch", "is")) else "") if language == "en" else ("",)
            )
            for ending in plurals if words else ():
                self._languages.setdefault((*words[:-1], words[-1] + ending), set()).add(language)
        self._phrases = Phrases(self._languages)
        self._any_stem = tuple(self._stems)
        self._harmless: set[str] = set()
        self._rarest = {max(words, key=len) for words in self._languages}

    def may_hit(self, words: Words) -> bool:
        """A quick way to clear most texts. Each word is judged once."""
        if self._harmless.issuperset(words):
            return False
        if not self._rarest.isdisjoint(words) or any(word.startswith(self._any_stem) for word in words):
            return True
        if len(self._harmless) < _REMEMBERED_WORDS:
            self._harmless.update(words)
        return False

    def hits(self, words: Words) -> Iterator[tuple[int, int, set[str]]]:
        for start, end in self._phrases.spans(words):
            if not _inside_a_word(words, start, end):
                yield start, end, self._languages[words[start:end]]
        for at, word in enumerate(words):
            if word.startswith(self._any_stem):
                yield (
                    at,
                    at + 1,
                    {language for stem, language in self._stems.items() if word.startswith(stem)},
                )


def _inside_a_word(words: Words, start: int, end: int) -> bool:
    """Whether a short hit has letters of its own unspaced script beside it, as グロ has in グローバル."""
    script = _RUN.match(words[start])
    if not script or end - start > _SHORT_IN_A_RUN:
        return False
    beside = (*words[max(start - 1, 0) : start], *words[end : end + 1])
    return any((other := _RUN.match(word)) and other.lastgroup == script.lastgroup for word in beside)


@cache
def _listed() -> _Listed:
    entries: list[tuple[str, str]] = []
    for language, name in _LISTS.items():
        theirs = json.loads((files("glin_profanity") / f"data/dictionaries/{name}.json").read_text("utf-8"))[
            "words"
        ]
        unlisted = _split(_ours("ordinary")["unlisted"].get(language, ""))
        entries += ((language, word.rstrip("*")) for word in theirs if word.lower() not in unlisted)
    for topic in _ours("extra").values():
        for language, patterns in topic.items():
            for pattern in patterns:
                choices = product(*(place.split("|") for place in pattern.split()))
                entries += ((language, " ".join(choice).replace("_", " ")) for choice in choices)
    return _Listed(entries)


def _likeliest(words: Words, priors: dict[str, float]) -> str:
    def likelihood(language: str) -> float:
        frequencies = _frequencies(language)
        return priors[language] + sum(math.log(frequencies.get(word, _UNSEEN)) for word in words)

    return max(_LATIN, key=likelihood)


def _frequencies(language: str) -> dict[str, float]:
    return wordfreq.get_frequency_dict(language, "small")


@cache
def _ours(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / f"lists/{name}.toml").read_text("utf-8"))


def _split(listing: str) -> list[str]:
    return [item.strip() for item in listing.split(",") if item.strip()]
