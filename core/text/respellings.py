"""Other ways to write one word. They apply to an entry's words and to typed ones alike."""

import re

import regex
from anyascii import anyascii

from core.text.folding import fold

_TWO_LETTERS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
# Articles, conjunctions and prepositions that Arabic and Hebrew write as a part of the next word.
_ATTACHED = regex.compile(r"(?:[وفبك]?ال|لل)(?=...)|(?:ו?[בלמכש]?ה|ו?[בלמכש]|ו)(?=...)")
_TRANSLITERATED = regex.compile(r"[\p{Cyrillic}\p{Greek}]").match
# Each group is one sound, which people write in any of these ways. The first stands for them all.
_SOUNDS = "sh shch sch|h kh x|c ts tz cz|i y j iy ij yy yj ii|v w|f ph|e ye yo jo je|k ck|ks"
_SAME_SOUND = {way: group.split()[0] for group in _SOUNDS.split("|") for way in group.split()}
_ANY_WAY = re.compile("|".join(sorted(_SAME_SOUND, key=len, reverse=True)))

# Their capitals look the same, if not the small letters.
_LATIN, _CYRILLIC = "abcehikmoptxy", "авсенікмортху"
_TO_LATIN, _TO_CYRILLIC = str.maketrans(_CYRILLIC, _LATIN), str.maketrans(_LATIN, _CYRILLIC)
is_in_one_script = regex.compile(r"[a-z]+|\p{Cyrillic}+").fullmatch
_LONGEST_CODE = 3  # letters, as in `A4` and `AAA`


def in_one_script(folded: str) -> list[str]:
    """A word that mixes Latin and Cyrillic look-alikes, in each script. A short one may be all in the wrong one."""
    if len(folded) > _LONGEST_CODE and is_in_one_script(folded):
        return []
    others = folded.translate(_TO_LATIN), folded.translate(_TO_CYRILLIC)
    return [other for other in others if other != folded and is_in_one_script(other)]


def respellings(spelling: str) -> list[str]:
    """Folded words: with `ue` for `ü`, without an attached article, or in Latin letters."""
    if spelling.isascii():
        return []
    folded = fold(spelling)
    others = [fold(spelling.translate(_TWO_LETTERS))]
    if attached := _ATTACHED.match(folded):
        others.append(folded[attached.end() :])
    if _TRANSLITERATED(folded):
        others.append(_in_latin(folded))
    return [other for other in others if other and other != folded]


def sound_of(folded: str) -> str:
    """The same for `холодильник`, `kholodilnik` and `holodilnik`. Empty for other scripts."""
    if not (folded.isascii() or _TRANSLITERATED(folded)):
        return ""
    latin = folded if folded.isascii() and folded.isalpha() else _in_latin(folded)
    return _ANY_WAY.sub(lambda way: _SAME_SOUND[way[0]], latin)


def _in_latin(folded: str) -> str:
    return "".join(filter(str.isalpha, anyascii(folded).lower()))
