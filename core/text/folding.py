"""The three forms of a text, from the strictest to the loosest.

`clean` is what people see. `identity` decides whether two rows are one entry. `fold` is what
matching compares. The indexer and the service share these functions, so any change to a result
must raise FOLD_VERSION.
"""

import unicodedata
from bisect import bisect_left
from collections.abc import Callable
from functools import cache, cached_property, lru_cache

import regex
from anyascii import anyascii
from opencc import OpenCC

FOLD_VERSION = 3

_CONTROL = regex.compile(r"\x1b\[[0-9;]*m|[\p{Cc}\p{Cs}]")  # a terminal's colour code goes whole
# A stray byte-order mark, or a direction override that would garble the page around the text.
_STRAY = regex.compile("[\ufeff\u200b\u202a-\u202e\u2066-\u2069]")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
# Marks that people leave out when they type: accents, Hebrew and Arabic vowels, the tatweel.
# The vowel signs of Indic scripts and Thai are letters in all but name, and stay.
_OPTIONAL_MARK = regex.compile(
    r"(?V1)[[\p{Mn}&&[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\p{scx=Hebrew}\p{scx=Arabic}]]\u0640]"
)
_HAS_ASCII_FORM = regex.compile(r"[\p{Latin}\p{Nd}\p{Pd}\p{Pi}\p{Pf}‚„ʻʼ׳״]")
_UNTYPED = regex.compile(r"[®™©\p{Emoji_Modifier}]")  # marks of ownership, and skin tones
_MIXED_FRACTION = regex.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")  # 1½ is not 11/2
# Thai vowels that look the same when they are typed in pieces: แ as two เ, and ำ around a tone mark.
_THAI_IN_PIECES = regex.compile("เเ|\u0e4d([\u0e48-\u0e4b])")
_CLUSTER = regex.compile(r"เเ|\X")
# What may vanish in folding, or share a cluster with its neighbour.
_JOINS_OR_VANISHES = regex.compile(
    r"[\p{M}\p{Cf}\p{So}\p{Sk}\p{Lm}\p{Hangul}\p{Default_Ignorable_Code_Point}]"
)
_HAN = regex.compile(r"\p{Han}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")

_OWN_LETTERS = "йїўѓќ"  # Unicode splits these into a letter and an accent; their readers do not.
_SAME_LETTER = str.maketrans("ךםןףץىیکة×⁄", "כמנפצييكهx/")
_KATAKANA_TO_HIRAGANA = {code: code - 0x60 for code in (*range(0x30A1, 0x30F7), 0x30FD, 0x30FE)}
# Korean vowels that take two keystrokes. Two-key consonants say so in their Unicode names.
_TWO_KEY_VOWELS = {
    "WA": "O-A", "WAE": "O-AE", "OE": "O-I", "WEO": "U-EO", "WE": "U-E", "WI": "U-I", "YI": "EU-I",
}  # fmt: skip


class _Translation(dict[int, str]):
    """A table for `str.translate` that works out each character once."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        self[code] = result = self._rule(chr(code))
        return result


def clean(text: str) -> str:
    """Drop control characters and tidy the spacing."""
    if not text.isprintable():
        text = _STRAY.sub("", _CONTROL.sub(" ", text))
    return " ".join(text.split())


def identity(text: str) -> str:
    """Ignore case, width, spacing and invisible characters, but keep `su` and `şu` apart."""
    if text.isascii():
        return clean(text).lower()
    same_width = unicodedata.normalize("NFC", text).translate(_IDENTITY)
    return clean(unicodedata.normalize("NFC", same_width))


def fold(text: str) -> str:
    """Also ignore what each script's readers leave out or interchange as they type."""
    return clean(fold_letters(text))


def fold_letters(text: str) -> str:
    """Fold, but leave the spacing alone, so that the pieces of a text can be folded apart."""
    if text.isascii():
        return text.lower()
    text = _THAI_IN_PIECES.sub(_thai_vowel, _MIXED_FRACTION.sub(" ", _UNTYPED.sub("", text)))
    return unicodedata.normalize("NFKC", text).translate(_FOLD)


class Folded:
    """A text with its folded letters, and the way from a place in those back to the text."""

    def __init__(self, original: str) -> None:
        self.original, self.folded = original, fold_letters(original)
        if original.isascii():
            self.origins = []

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The part of the text that gave these folded letters. It never splits a letter from its marks."""
        if not self.origins:
            return start, end
        last = len(self.origins) - 1
        return self.origins[min(start, last)][0], self.origins[min(end - 1, last)][1]

    def spelling(self, start: int, end: int) -> str:
        return self.original[slice(*self.span(start, end))]

    def offset(self, place: int) -> int:
        """Where a place in the text lies in the folded letters."""
        return bisect_left(self.origins, (place, 0)) if self.origins else place

    @cached_property
    def origins(self) -> list[tuple[int, int]]:
        """For each folded letter, the cluster that it came from. Empty if each stands in its own place."""
        text = self.original
        if len(self.folded) == len(text) and not _JOINS_OR_VANISHES.search(text):
            return []
        origins = []
        for cluster in _CLUSTER.finditer(text):
            letters = _folded_length(cluster[0]) + bool(_MIXED_FRACTION.match(text, cluster.start()))
            origins += [cluster.span()] * letters
        return origins


@lru_cache(maxsize=10_000)
def _folded_length(cluster: str) -> int:
    return len(fold_letters(cluster))


def _thai_vowel(pieces: regex.Match[str]) -> str:
    return f"{pieces[1]}\u0e4d" if pieces[1] else "แ"


def _identity_of(char: str) -> str:
    if _INVISIBLE.match(char):
        return ""
    kind, _, code = unicodedata.decomposition(char).partition(" ")
    if kind in ("<wide>", "<narrow>"):
        char = chr(int(code, 16))
    # Not casefold(), which would merge the German words Maße and Masse.
    return {"İ": "i", "ς": "σ"}.get(char) or char.lower()


def _fold_of(char: str) -> str:
    if _INVISIBLE.match(char):
        return ""
    if _KANA.match(char):
        return char.translate(_KATAKANA_TO_HIRAGANA)
    if _HAN.match(char):
        return str(_to_simplified().convert(char))
    if char.lower() in _OWN_LETTERS:
        return char.lower()
    return "".join(map(_fold_part, unicodedata.normalize("NFD", char.casefold())))


def _fold_part(char: str) -> str:
    if _OPTIONAL_MARK.match(char):
        return ""
    if _HAS_ASCII_FORM.match(char):
        return anyascii(char).lower().replace("--", "-").replace("<<", '"').replace(">>", '"') or char
    if "\u1100" <= char <= "\u11ff":
        return _keystrokes(char)
    return char.translate(_SAME_LETTER)


@cache
def _to_simplified() -> OpenCC:
    return OpenCC("t2s")


def _keystrokes(jamo: str) -> str:
    """Spell a Korean letter as its keys, so that 삭 and 사고, both on the way to 사과, begin it."""
    name = unicodedata.name(jamo).split()[-1]
    try:
        keys = _TWO_KEY_VOWELS.get(name, name).split("-")
        return "".join(unicodedata.lookup(f"HANGUL LETTER {key}") for key in keys)
    except KeyError:  # an archaic letter, on no keyboard
        return jamo


_IDENTITY = _Translation(_identity_of)
_FOLD = _Translation(_fold_of)
