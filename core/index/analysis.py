"""From entries to their keys and arrays. It is most of the work of writing a segment, so it goes a chunk at a time."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import chain, count
from typing import Any

import msgspec
import regex
from msgspec import Struct

from core.index.entries import Entry
from core.index.keys import COUNTED, FORM, ID, LOCALE, SCOPE, WORD, all_spellings
from core.index.names import RUNS, SPELLED
from core.index.symbols import Symbol
from core.text.folding import Folded
from core.text.words import Span, Word

MAX_LISTED_FACETS = 64  # With more, an entry would be slow to read. They are then only keys of `facets`.

# A word's place is its start and its end among the folded letters, and then GAP times the length of the
# punctuation and spaces after it, plus these.
STARTS_A_NAME, IN_AN_ALIAS, BEFORE_A_SPACE, GAP = 1, 2, 4, 8

_LAST_PLACE = 0xFFFF
_GAP = regex.compile(r"[^\p{L}\p{M}\p{N}\n]{0,200}").match  # A line break separates a text from its aliases.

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
            "identities": array("Q", b"".join([blake2b(key, digest_size=8).digest() for key in keys])),
            "lengths": array("B", [min(text.count(b" ") + 1, 255) for text in texts]),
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
        if placed.locale == RUNS:  # A run is found only by its start.
            folded, origins, words = "", list[Span](), list[_PlacedKey]()
        elif entry.text.isascii() and not (entry.aliases or entry.has_stored_words):
            folded, origins, words = entry.text.lower(), [], _words_in_pieces(entry.text)
        else:
            text = entry.searchable()
            folded, origins, words = text.folded, text.origins, _in_order(entry.words_and_forms(text))
        own_end = len(folded.partition("\n")[0])
        for start, end, key in words:
            if end <= _LAST_PLACE:
                keys.append(key)
                places += start, end, _surroundings(folded, start, end, own_end)
        self.arrays["places"].extend(places)
        self.arrays["origin_counts"].append(2 * min(len(origins), own_end))
        if origins:
            self.arrays["origins"].extend(chain.from_iterable(origins[:own_end]))
        return keys


def _rest(entry: Entry) -> bytes:
    facets = entry.facets if len(entry.facets) <= MAX_LISTED_FACETS else []
    has_rest = entry.aliases or entry.variant or facets or entry.row_id
    return msgspec.json.encode(Rest(entry.aliases, entry.variant, facets, entry.row_id)) if has_rest else b""


def _start_keys(placed: Placed) -> list[str]:
    return [f"{placed.locale}|{one} " for one in all_spellings(placed.entry.text, placed.entry.aliases or ())]


def _facet_keys(placed: Placed) -> list[str]:
    entry = placed.entry
    keys = [one for one in entry.facets if not one.startswith(SPELLED)] if entry.facets else []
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


def _surroundings(folded: str, start: int, end: int, own_end: int) -> int:
    flags = (STARTS_A_NAME if not start or folded[start - 1] == "\n" else 0) + IN_AN_ALIAS * (start > own_end)
    if end == len(folded):
        return flags
    if folded[end] == " " and folded[end + 1 : end + 2].isalnum():  # nearly every time, and far quicker
        return flags + BEFORE_A_SPACE + GAP
    gap = _GAP(folded, end)
    return flags + GAP * (len(gap[0]) if gap else 0)
