"""The keys under which an entry is found.

A text key is `locale|folded text`, where the global list has the locale "". It ends in a space, so that a
finished word can be asked for. A word key starts with a capital letter for its kind, which no folded text holds.
"""

from collections.abc import Sequence

import regex

from core.text.folding import Folded, fold, identity
from core.text.titles import name_start
from core.text.words import Word, is_plain

MAX_KEY_BYTES = 480  # in the engine
MAX_INNER_KEYS = 32

WORD = "W"
FORM = "F"  # another form of a word

SCOPE, LOCALE, ID = "SCOPE", "LOCALE", "ID"  # the reserved facets. A declared one is in lower case.
COUNTED = "ORIGIN:counted"  # the value of one more, for the entries that come from what people wrote

# Punctuation that people leave out or type as a space. Between digits it is a part of the number.
_PUNCTUATION = regex.compile(r"(?V1)(?<!\d)[\p{P}--[#@*&]]+|[\p{P}--[#@*&]]+(?!\d)")


def text_key(locale: str, folded: str) -> str:
    """As the engine has it, which is cut short if need be."""
    key = f"{locale}|{folded}"
    return key if len(key) * 4 <= MAX_KEY_BYTES else key.encode()[:MAX_KEY_BYTES].decode(errors="ignore")


def spellings(name: str) -> list[str]:
    """The folded text, and the same without its punctuation."""
    if name and is_plain(name):
        return [name]
    folded = fold(name)
    bare = (" ".join(_PUNCTUATION.sub(gap, folded).split()) for gap in (" ", ""))
    return [one for one in dict.fromkeys([folded, *bare]) if one]


def all_spellings(text: str, aliases: Sequence[str] = ()) -> list[str]:
    """The folded text comes first."""
    forms = spellings(text)
    if not is_plain(text) and (start := name_start(text)):
        forms += spellings(text[start:])
    for alias in aliases:
        forms += spellings(alias)
    if not text.isascii():  # The unfolded form lets a typed accent prefer the entries that have it.
        forms.append(identity(text))
    return forms if len(forms) == 1 else list(dict.fromkeys(forms))


def text_keys(locale: str, text: str, aliases: Sequence[str] = ()) -> list[str]:
    return list({text_key(locale, f"{form} "): None for form in all_spellings(text, aliases)})


def inner_keys(locale: str, text: Folded, words: list[Word]) -> list[str]:
    """The text from each later word on. They serve where there is no index of words: in the engine, and in overlays."""
    starts = sorted({word.start for word in words if word.start and not word.is_form})[:MAX_INNER_KEYS]
    rests = (text.folded[start:].partition("\n")[0] for start in starts)
    return list(dict.fromkeys(text_key(locale, f"{rest} ") for rest in rests))
