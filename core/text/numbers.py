"""Numbers as people write and type them. The digits on either side of a point are words, but make one number."""

import re
from collections.abc import Iterator

from core.text.words import Word, Words

_WHOLE = re.compile(
    r"""(?x) (?<![\d/]) (?<!\d[.,])
    (?: \d+(?:\.\d+)+ | \d{1,3}(?:,\d{3})+(?:\.\d+)? | \d+,\d+ | (?P<above>\d\d?)/(?P<below>\d\d?) )
    (?! [,/]?\d )"""
)
_MARK = re.compile(r"\D")
_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}([.,'])\d{3}(?:\1\d{3})*(?!\d)")
_TRAILING_ZEROS = re.compile(r"(?<=\d[.,])([1-9])0(?!\d)")
_LEADING_ZEROS = re.compile(r"(?<![\d.,])0+(\d+)")
_INCH_MARK = re.compile(r"""(?<=\d)(?:"|''|′′)""")
_INCH = ("inch", "in")
# `2/3` and `5/8` are fractions, but `7/8` and `12/14` name two models or sizes.
_FEW_PARTS, _HALVINGS = 4, (8, 16, 32, 64)

has_digit = re.compile(r"\d").search


def joints(folded: str) -> set[int]:
    """The places of the points, commas and slashes that lie within one number."""
    return {
        mark.start()
        for number in _WHOLE.finditer(folded)
        if not number["above"] or _is_fraction(int(number["above"]), int(number["below"]))
        for mark in _MARK.finditer(folded, *number.span())
    }


def number_spellings(folded: str) -> Iterator[Word]:
    """`10000` for `10,000`, `7` for `07`, and `inch` for the mark in `65"`."""
    for found in _GROUPED.finditer(folded):
        yield Word(_MARK.sub("", found[0]), *found.span())
    for found in (*_LEADING_ZEROS.finditer(folded), *_TRAILING_ZEROS.finditer(folded)):
        yield Word(found[1], *found.span())
    for found in _INCH_MARK.finditer(folded):
        yield from (Word(name, *found.span()) for name in _INCH)


def plain_numbers(typed: str) -> str:
    """With no thousands separators or leading zeros."""
    return _LEADING_ZEROS.sub(r"\1", _GROUPED.sub(lambda found: _MARK.sub("", found[0]), typed))


def spaced_codes(words: Words) -> Iterator[Words]:
    """A code that was typed without its space: `sw98pq` for `SW9 8PQ`, or `20000` for `20 000`. `128gb` is none."""
    for at, word in enumerate(words):
        if word.endswith("000") and len(word) > 3:
            yield (*words[:at], word[:-3], "000", *words[at + 1 :])
        elif word.isdigit() and words[at + 1 :] and (at or len(word) > 4):
            for cut in range(1, min(len(word), 8)):
                yield (*words[:at], word[:cut], word[cut:], *words[at + 1 :])


def _is_fraction(above: int, below: int) -> bool:
    return above < below and (
        below <= _FEW_PARTS or (above % 2 == 1 and below in _HALVINGS and above + 1 < below)
    )
