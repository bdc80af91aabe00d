"""What a word is. Keys, spelling, synonyms, blocks, filters and highlights all go by this.

A word is a run of letters and digits, or one symbol, so that `c++` is not `c`. Other punctuation only
separates. Chinese, Japanese and Thai have no spaces, so there each letter is a word.
"""

import re
from itertools import pairwise

import regex
from msgspec import Struct

from core.text.folding import Folded, fold

Words = tuple[str, ...]
Span = tuple[int, int]

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_WORD = regex.compile(rf"(?V1){_UNSPACED}\p{{M}}*|[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]+|[\p{{S}}#@*&]")
_NUMBER_OR_REST = re.compile(r"\d+|\D+")
_LETTERS_OR_DIGITS = regex.compile(r"[\p{L}\p{M}]+|\p{N}+")
_HUMP = regex.compile(
    r"""(?x)
      (?<=[\p{Ll}\p{N}]\p{M}*) (?=\p{Lu})          # camelCase
    | (?<=\p{Lu}) (?=\p{Lu}\p{Ll}) (?!.s\b)        # HTTPConfig, but not URLs
    """
)

is_plain = re.compile("[a-z ]*").fullmatch  # most texts, whose words are simply what the spaces separate
is_unspaced = regex.compile(_UNSPACED).match
is_symbol = regex.compile(r"[^\p{L}\p{M}\p{N}]").match


class Word(Struct, array_like=True, omit_defaults=True, gc=False):
    """A folded word, and the part of its folded text that it stands for."""

    text: str
    start: int
    end: int
    is_form: bool = False  # True if the text does not spell it so, as with pinyin or a compound's part


def words_of(folded: str) -> Words:
    return tuple(folded.split() if is_plain(folded) else _WORD.findall(folded))


def placed_words(folded: str) -> list[Word]:
    """For matching, a number is also cut from its letters. So `64gb` and `64 GB` have the same words."""
    words = []
    for found in _WORD.finditer(folded):
        if (text := found[0]).isalpha():
            words.append(Word(text, *found.span()))
        else:
            pieces = _NUMBER_OR_REST.finditer(folded, *found.span())
            words += (Word(piece[0], *piece.span()) for piece in pieces)
    return words


def split_humps(text: str) -> str:
    """`getUserById` as `get User By Id`."""
    return _HUMP.sub(" ", text)


def name_parts(name: str) -> tuple[Word, ...]:
    """The folded parts of an identifier in any style, each with its place in the name as it is written."""
    cuts = [0, *(hump.start() for hump in _HUMP.finditer(name)), len(name)]
    found = (part for start, end in pairwise(cuts) for part in _LETTERS_OR_DIGITS.finditer(name, start, end))
    return tuple(Word(folded, *part.span()) for part in found if (folded := fold(part[0])))


def hump_parts(text: Folded, words: list[Word]) -> list[Word]:
    """The parts of the words that are in camelCase."""
    if text.original.islower() or not (
        humps := [text.offset(found.start()) for found in _HUMP.finditer(text.original)]
    ):
        return []
    parts: list[Word] = []
    for word in words:
        if inside := [hump for hump in humps if word.start < hump < word.end]:
            spans = pairwise([word.start, *inside, word.end])
            parts += (Word(text.folded[start:end], start, end) for start, end in spans)
    return parts
