"""From entries to their keys and arrays. It is most of the work of writing a segment, so it goes a chunk at a time."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import chain, count
from operator import attrgetter

import msgspec
import regex
from msgspec import Struct

from core.index.entries import Entry
from core.index.keys import COUNTED, FORM, ID, LOCALE, SCOPE, WORD, all_spellings
from core.index.names import RUNS, SPELLED
from core.index.symbols import Symbol
from core.text.folding import Folded
from core.text.words import Word

MAX_LISTED_FACETS = 64  # With more, an entry would be slow to read. They are then only keys of `facets`.

# A word's place is its start and its end among the folded letters, and then GAP times the length of the
# punctuation and spaces after it, plus these.
STARTS_A_NAME, IN_AN_ALIAS, BEFORE_A_SPACE, GAP = 1, 2, 4, 8

_LAST_PLACE = 0xFFFF
_GAP = regex.compile(r"[^\p{L}\p{M}\p{N}\n]{0,200}").match  # A line break separates a text from its aliases.
_PLACE = attrgetter("start", "end")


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

    def __init__(self) -> None:
        self.numbers: dict[str, int] = defaultdict(count().__next__)
        self.held, self.counts = array("I"), array("I")

    def add(self, keys: list[str]) -> None:
        self.held.extend(map(self.numbers.__getitem__, keys))
        self.counts.append(len(keys))

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"numbers": dict(self.numbers)}


class Chunk:
    """Some entries that follow each other in a segment. `FlatSegment` says what the arrays hold."""

    def __init__(self, entries: Iterable[Placed]) -> None:
        self.fields = {name: Keys() for name in ("starts", "words", "facets")}
        self.strings = {name: bytearray() for name in ("texts", "data", "keys", "rest")}
        self.string_lengths = {name: array("I") for name in self.strings}
        self.popularities, self.identities = array("d"), bytearray()
        self.lengths, self.places = array("B"), array("H")
        self.origins, self.origin_counts = array("H"), array("I")
        for placed in entries:
            entry = placed.entry
            text = entry.searchable()
            self._add_stored(entry)
            self._add_keys(placed)
            self._add_words(text, [] if placed.locale == RUNS else entry.words_and_forms(text))

    def _add_stored(self, entry: Entry) -> None:
        text, key = entry.text.encode(), entry.key.encode()
        facets = entry.facets if len(entry.facets) <= MAX_LISTED_FACETS else []
        has_rest = entry.aliases or entry.variant or facets or entry.row_id
        rest = Rest(entry.aliases, entry.variant, facets, entry.row_id)
        for name, string in (
            ("texts", text),
            ("keys", b"" if key == text else key),
            ("data", msgspec.json.encode(entry.data) if entry.data else b""),
            ("rest", msgspec.json.encode(rest) if has_rest else b""),
        ):
            self.strings[name] += string
            self.string_lengths[name].append(len(string))
        self.identities += blake2b(key, digest_size=8).digest()
        self.popularities.append(entry.popularity)
        self.lengths.append(min(text.count(b" ") + 1, 255))

    def _add_keys(self, placed: Placed) -> None:
        entry, locale = placed.entry, placed.locale
        self.fields["starts"].add(
            [f"{locale}|{one} " for one in all_spellings(entry.text, entry.aliases or ())]
        )
        facets = [one for one in entry.facets if not one.startswith(SPELLED)] if entry.facets else []
        if placed.scopes:
            facets += [f"{SCOPE}:{tag}" for tag in placed.scopes]
        if locale:
            facets.append(f"{LOCALE}:{locale}")
        if placed.is_counted:
            facets.append(COUNTED)
        if entry.row_id:
            facets.append(f"{ID}:{entry.row_id}")
        if entry.variant:
            facets += Symbol.of(entry.text, entry.variant, entry.data or {}).keys()
        self.fields["facets"].add(facets)

    def _add_words(self, text: Folded, words: list[Word]) -> None:
        folded, keys, places = text.folded, [], list[int]()
        own_end = len(folded.partition("\n")[0])
        for word in sorted(words, key=_PLACE):
            if (end := word.end) <= _LAST_PLACE:
                keys.append((FORM if word.is_form else WORD) + word.text)
                places += word.start, end, _surroundings(folded, word.start, end, own_end)
        self.fields["words"].add(keys)
        self.places.extend(places)
        self.origins.extend(chain.from_iterable(origins := text.origins[:own_end]))
        self.origin_counts.append(2 * len(origins))


def _surroundings(folded: str, start: int, end: int, own_end: int) -> int:
    flags = (STARTS_A_NAME if not start or folded[start - 1] == "\n" else 0) + IN_AN_ALIAS * (start > own_end)
    if end == len(folded):
        return flags
    if folded[end] == " " and folded[end + 1 : end + 2].isalnum():  # nearly every time, and far quicker
        return flags + BEFORE_A_SPACE + GAP
    gap = _GAP(folded, end)
    return flags + GAP * (len(gap[0]) if gap else 0)
