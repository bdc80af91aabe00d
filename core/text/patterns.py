r"""Blocks with wildcards.

Within a word, `*` stands for any letters. Between spaces, it stands for one word or more. In an exact
block, it stands for anything. `\*` is the character itself.
"""

import fnmatch
import re
from collections.abc import Iterable

from core.text.folding import fold
from core.text.phrases import readings_of
from core.text.words import placed_words, words_of

_WILDCARD = re.compile(r"(?<!\\)\*")
_STAND_IN = "ꙮ"  # a letter that nobody types and folding leaves alone, so that it stays in its word


def is_pattern(block: str) -> bool:
    """A block with nothing but wildcards would stop everything, so it is read as it is written."""
    return "*" in block and bool(_WILDCARD.search(block) and longest_piece(block))


def escaped(text: str) -> str:
    return text.replace("*", r"\*")


def unescaped(block: str) -> str:
    return block.replace(r"\*", "*")


def longest_piece(block: str) -> str:
    """Every text that the pattern stops has a word with these letters or digits."""
    return max((word.text for word in placed_words(fold(_WILDCARD.sub(" ", block)))), key=len, default="")


class Patterns:
    """Matches texts against some patterns. None of them backtracks, so the work is bounded."""

    def __init__(self, blocks: Iterable[str], exact: Iterable[str]) -> None:
        self._anywhere = re.compile("|".join(map(_among_words, filter(is_pattern, blocks))))
        self._whole = re.compile("|".join(map(_of_a_whole_text, filter(is_pattern, exact))))

    def __bool__(self) -> bool:
        return bool(self._anywhere.pattern or self._whole.pattern)

    def match(self, text: str) -> bool:
        if self._whole.pattern and self._whole.match(fold(text)):
            return True
        readings = readings_of(text) if self._anywhere.pattern else ()
        return any(self._anywhere.search(f" {' '.join(words)} ") for words in readings)


def _of_a_whole_text(block: str) -> str:
    pieces = (re.sub(r"([*?\[])", r"[\1]", unescaped(piece)) for piece in _WILDCARD.split(fold(block)))
    return fnmatch.translate("*".join(pieces))


def _among_words(block: str) -> str:
    """A regular expression over words that each have a space before and after."""
    parts = [""]  # Each starts at a gap of any number of words, and is taken where it first fits.
    for chunk in fold(_WILDCARD.sub(_STAND_IN, block)).split():
        for word in words_of(chunk):
            if word.strip(_STAND_IN):
                parts[-1] += _word(word.split(_STAND_IN))
            else:  # Beside a Chinese letter or a symbol, it may stand for nothing.
                parts[-1] += "[^ ]+ " if chunk == word else ""
                parts.append("")
    return " " + parts[0] + "".join(f"(?>(?:[^ ]+ )*?{part})" for part in parts[1:])


def _word(pieces: list[str]) -> str:
    first, *others = map(re.escape, pieces)
    return (
        first
        + "".join(f"(?>[^ ]*?{piece})" for piece in others[:-1])
        + "".join(f"[^ ]*{last}" for last in others[-1:])
        + " "
    )
