"""The keys under which an entry is found.

A key is `shelf|folded text` and ends in a space, so that a typed trailing space matches finished
words only. A shelf is one ranked list within a version; the global list is the shelf "". An entry
has at most MAX_INNER_KEYS inner keys, and a key at most MAX_KEY_BYTES bytes.
"""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import regex

from core.text.folding import fold, identity

MAX_INNER_KEYS = 32
MAX_KEY_BYTES = 480  # LMDB takes 511, which leaves room for a scope's tag

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
# What spelling treats as one word. Python and DuckDB both read this pattern.
WORD = r"[\p{L}\p{M}\p{N}]+(?:'[\p{L}\p{M}\p{N}]+)*"

_WORD_START = regex.compile(
    rf"""(?xV1)
      (?<=\s) \S
    | (?<![\p{{L}}\p{{M}}\p{{N}}\p{{Cf}}]) (?<!\p{{L}}['’]) [\p{{L}}\p{{N}}]    # after a symbol
    | (?<=[\p{{Ll}}\p{{N}}]\p{{M}}*) \p{{Lu}}                                   # camelCase
    | (?<=\p{{Lu}}) \p{{Lu}} (?=\p{{Ll}}) (?!s\b)                               # HTTPConfig, not URLs
    | (?<={UNSPACED}) [[\p{{L}}\p{{N}}]--{UNSPACED}]
    """
)
# Without a dictionary, a word may start at any letter but those that only ever continue one.
_UNSPACED_START = regex.compile(
    rf"(?V1)(?<![เ-ไເ-ໄ])[{UNSPACED}&&\p{{L}}--[ะาำๅๆະາຳー々ぁぃぅぇぉっゃゅょァィゥェォッャュョ]]"
)
# The rest of a camelCase word, from each hump.
_HUMPS = regex.compile(r"(?<=\p{Ll}|\p{Lu}(?=\p{Lu}\p{Ll}))(?=(\p{Lu}[\p{L}\p{M}\p{N}]+))")
_SEPARATORS = regex.compile(r"[\s_\-./:\\,()]+")


class Keys(NamedTuple):
    prefix: list[str]
    inner: list[str]
    words: str  # every folded word of the entry, for the vocabulary


def make_key(shelf: str, folded: str) -> str:
    key = f"{shelf}|{folded}"
    if len(key) * 4 <= MAX_KEY_BYTES:
        return key
    return key.encode()[:MAX_KEY_BYTES].decode(errors="ignore")


def word_starts(text: str) -> list[int]:
    """Where words begin after the first: the sure places, then those inside unspaced text."""
    starts = [match.start() for match in _WORD_START.finditer(text, 1)]
    if not text.isascii():
        starts = list(dict.fromkeys(starts + [match.start() for match in _UNSPACED_START.finditer(text, 1)]))
    return starts


def spaced(text: str) -> str:
    """The text with plain spaces between its words."""
    return _SEPARATORS.sub(" ", _WORD_START.sub(r" \g<0>", text))


def entry_keys(shelf: str, text: str, aliases: Sequence[str] = (), *, initials: bool = False) -> Keys:
    prefix: list[str] = []
    inner: list[str] = []
    apart: list[str] = []
    for name in (text, *aliases):
        folded = fold(name)
        prefix.append(folded)
        if folded == name and name.isascii() and name.replace(" ", "").isalnum():
            words = name.split()  # plain words, the common case, need no pattern
            inner += (" ".join(words[i:]) for i in range(1, min(len(words), MAX_INNER_KEYS + 1)))
        else:
            apart.append(fold(spaced(name)))  # so that `max retry` finds `max_retry_count`
            inner += (apart[-1], *(fold(name[start:]) for start in word_starts(name)[:MAX_INNER_KEYS]))
            # so that `DecodeEror` finds `JSONDecodeError`
            apart += (fold(hump[1]) for hump in islice(_HUMPS.finditer(name), MAX_INNER_KEYS))
    if initials and text.isidentifier() and len(words := spaced(text).split()) > 1:
        inner.insert(0, fold("".join(word[0] for word in words)))  # `gubi` for `getUserById`
    # The unfolded form lets a typed accent prefer the entries that have it.
    whole = dict.fromkeys([*prefix, identity(text)])
    inner = [form for form in dict.fromkeys(inner) if form and form not in whole]
    return Keys(
        [make_key(shelf, f"{form} ") for form in whole],
        [make_key(shelf, f"{form} ") for form in inner[:MAX_INNER_KEYS]],
        " ".join(prefix + apart),
    )


def typed_forms(typed: str) -> list[str]:
    """What to look up for a typed text, the stricter form first. The last is the folded one."""
    folded = fold(typed)
    if not folded:
        return [""]
    end = " " if typed[-1].isspace() else ""
    strict = folded if typed.isascii() else identity(typed)
    return [folded + end] if strict == folded else [strict + end, folded + end]
