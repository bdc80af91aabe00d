"""English words as people write them to get past a filter: `sh1t`, `f*ck`, `fuuuck`, `p o r n` and `freeporn`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from core.safety.wordlists import word_lists
from core.text.languages import LATIN, english_words, frequencies
from core.text.words import Words

_LOOKALIKES = str.maketrans("013457@$!аеорсухіѕο", "oieastasiaeopcyxiso")  # the last are Cyrillic and Greek
_MASKED = re.compile(r"(?=.*(?:[^a-z]|([a-z])\1\1))(?=.*[a-z])[\w@$!*]+")
_SPELLED_OUT = re.compile(r"(?<![a-z0-9])[a-z](?:[ ._-][a-z](?![a-z0-9])){2,}")
_STRETCHED = re.compile(r"([a-z])\1{2,}")
_SHORT_PARTS = {"in", "is", "me", "my", "of", "on", "to", "up"}
_COMMON = 1e-5  # the frequency from which a word may be a part of a joined one
_LONGEST_WORD = 40


def masked_words(folded: str) -> Iterator[str]:
    """The listed words that the text spells with digits, symbols, stretched letters or gaps."""
    spellings = [re.sub("[^a-z]", "", found[0]) for found in _SPELLED_OUT.finditer(folded)]
    for token in folded.split():
        if len(token := token.strip("!*.,?")) <= _LONGEST_WORD and _MASKED.fullmatch(token):
            spellings += _unmasked(token)
    return filter(word_lists().english.__contains__, spellings)


def unjoined(words: Words) -> Words:
    """The words, with each unknown one cut into the English words that make it up, if any do."""
    return tuple(part for word in words for part in _parts(word))


def _unmasked(token: str) -> list[str]:
    digits = sum(map(str.isdigit, token))
    is_model = digits > len(token) / 2 or (token[-1].isdigit() and len(token) < 5)  # such as the A55
    if is_model or not any(map(str.isalpha, token)):
        return []
    plain = token.translate(_LOOKALIKES)
    if "*" in plain:
        return sorted(filter(re.compile(plain.replace("*", ".")).fullmatch, word_lists().english))
    spellings = {plain, _STRETCHED.sub(r"\1", plain), _STRETCHED.sub(r"\1\1", plain)}
    return sorted(spellings - {token})


@lru_cache(maxsize=100_000)
def _parts(word: str) -> Words:
    if (
        not (5 < len(word) <= _LONGEST_WORD and word.isascii())
        or word in english_words()
        or word in word_lists().ordinary
    ):
        return (word,)
    if not word.isalpha():
        return tuple(
            part
            for run in re.findall(r"\d+|\D+", word)
            for part in (_parts(run) if run.isalpha() else (run,))
        )
    fewest: dict[int, Words] = {0: ()}  # the fewest parts that spell the word up to each letter
    for end in range(1, len(word) + 1):
        ways = [(*parts, word[start:end]) for start, parts in fewest.items() if _is_part(word[start:end])]
        if ways:
            fewest[end] = min(ways, key=len)
    if len(word) not in fewest or any(word in frequencies(language) for language in LATIN):
        return (word,)
    return fewest[len(word)]


def _is_part(text: str) -> bool:
    if len(text) < 3:
        return text in _SHORT_PARTS
    return text in word_lists().english or frequencies("en").get(text, 0) >= _COMMON / (
        1 if len(text) < 5 else 10
    )
