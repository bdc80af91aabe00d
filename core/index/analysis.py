"""From entries to their keys and arrays. It is most of the work of writing a segment, so it goes a chunk at a time."""

import re
from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, count
from typing import Any
from zlib import crc32

import msgspec
import regex
from msgspec import Struct

from core.index.entries import Entry, digest_of, values_of
from core.index.filters import number_keys
from core.index.keys import COUNTED, FORM, ID, LOCALE, SCOPE, WORD, all_spellings
from core.index.names import GROUP, RUNS, SEARCHED, SPELLED
from core.index.symbols import Symbol
from core.text.folding import Folded
from core.text.numbers import has_digit, joints
from core.text.titles import meant_for, name_start, product_of
from core.text.words import Word, is_plain

MAX_LISTED_FACETS = 64  # With more, an entry would be slow to read. They are then only keys of `facets`.

# A word's place is its start and its end among the folded letters, and then GAP times the length of the
# punctuation and spaces after it, plus these.
STARTS_A_NAME, IN_AN_ALIAS, IN_A_COLUMN = 1, 2, 4  # A searched column counts as an alias too.
MEANT_FOR = 8  # It only says what the entry is for.
IS_AN_ENDING = 16  # of the word before it: the 5 of `2.5`, or a possessive s
NUMBER_GOES_ON = 32  # the 2 of `2.5`
BEFORE_A_SPACE, GAP = 64, 128

_LAST_PLACE = 0xFFFF
_GAP = regex.compile(r"[^\p{L}\p{M}\p{N}\n]{0,200}").match  # A line break separates a text from its aliases.
_POSSESSIVES = re.compile(r"'s\b(?<=\w's)").finditer

_PlacedKey = tuple[int, int, str]  # a word's start, its end and its key


class Placed(Struct, array_like=True, gc=False):
    """An entry, and the list that it is in."""

    entry: Entry
    locale: str = ""
    scopes: Sequence[str] = ()  # their tags
    is_counted: bool = False  # whether it comes from what people wrote


class Rest(Struct, array_like=True, omit_defaults=True, gc=False):
    """The fields of an entry that no list needs."""

    aliases: list[str] | None = None
    variant: str = ""
    facets: list[str] = []
    row_id: str = ""


class Keys:
    """One field's keys, numbered as they come, and those of each entry."""

    def __init__(self, by_entry: Sequence[Sequence[str]]) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        self.held = array("I", map(numbers.__getitem__, chain.from_iterable(by_entry)))
        self.counts, self.keys = array("I", map(len, by_entry)), list(numbers)


class Chunk:
    """Some entries that follow each other in a segment. `FlatSegment` says what the arrays hold."""

    def __init__(self, placed: Sequence[Placed]) -> None:
        entries = [one.entry for one in placed]
        texts, keys = [one.text.encode() for one in entries], [one.key.encode() for one in entries]
        strings = {
            "texts": texts,
            "keys": [b"" if key == text else key for key, text in zip(keys, texts, strict=True)],
            "data": [msgspec.json.encode(one.data) if one.data else b"" for one in entries],
            "rest": list(map(_rest, entries)),
        }
        self.strings = {name: (b"".join(some), array("I", map(len, some))) for name, some in strings.items()}
        self.arrays: dict[str, array[Any]] = {
            "popularities": array("d", [one.popularity for one in entries]),
            "identities": array("Q", b"".join(map(digest_of, keys))),
            "lengths": array("B", [min(text.count(b" ") + 1, 255) for text in texts]),
            "groups": array("I", map(_group, placed)),
            "places": array("H"),
            "origins": array("H"),
            "origin_counts": array("I"),
        }
        self.fields = {
            "starts": Keys(list(map(_start_keys, placed))),
            "words": Keys(list(map(self._word_keys, placed))),
            "facets": Keys(list(map(_facet_keys, placed))),
        }

    def _word_keys(self, placed: Placed) -> list[str]:
        """It also notes the places of the words."""
        entry, keys, places = placed.entry, [], list[int]()
        # A run is found only by its start.
        text = Folded("") if placed.locale == RUNS else entry.searchable()
        folded, origins = text.folded, text.origins
        if text.original.isascii() and not (entry.has_stored_words or "\n" in folded):
            words = _words_in_pieces(text.original)
        else:
            words = _in_order(entry.words_and_forms(text))
        at_starts, at_ends = _marks(entry, text)
        for start, end, key in words:
            if end <= _LAST_PLACE:
                keys.append(key)
                places += start, end, at_starts.get(start, 0) + at_ends.get(end, 0) + _gap(folded, end)
        self.arrays["places"].extend(places)
        own_origins = origins[: len(folded.partition("\n")[0])]
        self.arrays["origin_counts"].append(2 * len(own_origins))
        self.arrays["origins"].extend(chain.from_iterable(own_origins))
        return keys


def _rest(entry: Entry) -> bytes:
    facets = entry.facets if len(entry.facets) <= MAX_LISTED_FACETS else []
    has_rest = entry.aliases or entry.variant or facets or entry.row_id
    return msgspec.json.encode(Rest(entry.aliases, entry.variant, facets, entry.row_id)) if has_rest else b""


def _group(placed: Placed) -> int:
    """The same number for the variants of one product, and 0 for what is no product."""
    entry = placed.entry
    if entry.facets and (given := values_of(GROUP, entry.facets)):
        return crc32(f"\n{min(given)}".encode())
    if placed.is_counted or entry.variant or is_plain(entry.text):
        return 0
    return crc32(product_of(entry.text).encode())


def _start_keys(placed: Placed) -> list[str]:
    return [f"{placed.locale}|{one} " for one in all_spellings(placed.entry.text, placed.entry.aliases or ())]


def _facet_keys(placed: Placed) -> list[str]:
    entry = placed.entry
    keys = (
        [one for one in entry.facets if not one.startswith((SPELLED, SEARCHED, GROUP))]
        if entry.facets
        else []
    )
    if placed.scopes:
        keys += [f"{SCOPE}:{tag}" for tag in placed.scopes]
    if placed.locale:
        keys.append(f"{LOCALE}:{placed.locale}")
    if placed.is_counted:
        keys.append(COUNTED)
    if entry.row_id:
        keys.append(f"{ID}:{entry.row_id}")
    if entry.variant:
        keys += Symbol.of(entry.text, entry.variant, entry.data or {}).keys()
    elif (entry.facets or entry.data) and not placed.is_counted:
        keys += number_keys(entry)
    return keys


def _in_order(words: list[Word]) -> list[_PlacedKey]:
    return sorted([(word.start, word.end, (FORM if word.is_form else WORD) + word.text) for word in words])


def _words_in_pieces(text: str) -> list[_PlacedKey]:
    """In ASCII, no word spans a space. So each piece between two is worked out once, which is far quicker."""
    words, at = [], 0
    for piece in text.split(" "):
        for start, end, key in _words_of_piece(piece):
            words.append((at + start, at + end, key))
        at += len(piece) + 1
    return words


@lru_cache(maxsize=100_000)
def _words_of_piece(piece: str) -> list[_PlacedKey]:
    return _in_order(Entry(0, piece, 0).words_and_forms(Folded(piece)))


def _marks(entry: Entry, text: Folded) -> tuple[dict[int, int], dict[int, int]]:
    """The flags of the words that start at each place, and of those that end there."""
    folded, at_starts = text.folded, defaultdict(int, {0: STARTS_A_NAME})
    for start, end in meant_for(entry.text):
        at_starts.update(dict.fromkeys(range(text.offset(start), text.offset(end)), MEANT_FOR))
    if is_plain(text.original):
        return at_starts, {}
    at_starts[text.offset(name_start(entry.text))] |= STARTS_A_NAME
    own, *others = folded.split("\n")
    start = len(own) + 1
    for number, line in enumerate(others):
        is_column = number >= len(entry.aliases or ())
        at_starts.update(
            dict.fromkeys(range(start, start + len(line)), IN_AN_ALIAS + IN_A_COLUMN * is_column)
        )
        at_starts[start] |= STARTS_A_NAME * (not is_column)
        start += len(line) + 1
    within_numbers = joints(folded) if has_digit(folded) else set()
    for place in (*within_numbers, *(found.start() for found in _POSSESSIVES(folded))):
        at_starts[place + 1] |= IS_AN_ENDING
    return at_starts, dict.fromkeys(within_numbers, NUMBER_GOES_ON)


def _gap(folded: str, end: int) -> int:
    if end == len(folded):
        return 0
    if folded[end] == " " and folded[end + 1 : end + 2].isalnum():  # nearly every time, and far quicker
        return BEFORE_A_SPACE + GAP
    gap = _GAP(folded, end)
    return GAP * (len(gap[0]) if gap else 0)
