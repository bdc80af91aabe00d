"""A collection's own words, with a SymSpell index of them, as plain key-value data.

symspellpy computes the index at build time. Look-ups read it from the memory-mapped store, so that
workers share one copy. The sections are:

    words        word -> its popularity, and whether it is doubted
    starts       the first 3 to 7 letters of a word -> the same, for the best word with them
    near_words   a word's first 7 letters, less up to 2 -> those words
    near_starts  a start, less up to 1 letter -> those starts
"""

import heapq
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import combinations, islice
from struct import Struct

from rapidfuzz import process
from rapidfuzz.distance import OSA

from core.index.store import Section
from core.policy import GUESSING
from typo.costs import slip_cost, word_budget

SECTIONS = ("words", "starts", "near_words", "near_starts")
EDITS = {"words": 2, "starts": 1}  # the most letters that their index leaves out
INDEXED_LETTERS = 7
SHORTEST_START = 3
MAX_BUCKET = 200  # the most popular words under one index key; it bounds a look-up
MAX_RIVALS = 10_000  # how many of the most popular words can cast doubt on others

_RECORD = Struct("<f?")

Lookup = Callable[[bytes], bytes | None]


class Vocabulary:
    def __init__(self, words: Section, starts: Section, near_words: Section, near_starts: Section) -> None:
        self._words, self._starts = words, starts
        self._near_words, self._near_starts = near_words, near_starts

    def popularity(self, word: str) -> float | None:
        return self._popularity(record) if (record := _get(self._words, word)) else None

    def start_popularity(self, start: str) -> float | None:
        """The popularity of the best word that starts so."""
        if SHORTEST_START <= len(start) <= INDEXED_LETTERS:
            return self._popularity(record) if (record := self._starts.get(start.encode())) else None
        return max((popularity for popularity, _ in self._completions(start)), default=None)

    def is_start(self, start: str) -> bool:
        return len(start) <= GUESSING.max_word_chars and self._words.has_prefix(start.encode())

    def is_doubted(self, word: str) -> bool:
        """Whether the word is far rarer than a near neighbour."""
        return self._doubt(_get(self._words, word))

    def is_doubted_start(self, start: str) -> bool:
        """Whether every word that starts so is far rarer than a word that is spelled almost so."""
        return self._doubt(_get(self._starts, start))

    def completions(self, start: str, limit: int) -> list[tuple[float, str]]:
        return heapq.nlargest(limit, self._completions(start))

    def near_words(self, typed: str) -> list[tuple[str, int]]:
        """Other words within a few edits, with the number of edits."""
        return _within(typed, _candidates(self._near_words.get, typed, 2), _max_edits(typed))

    def near_starts(self, typed: str) -> list[tuple[str, int]]:
        """Starts of words within one edit of an unfinished word, or two of a long one."""
        if len(typed) < INDEXED_LETTERS:
            return _within(typed, _candidates(self._near_starts.get, typed, 1), 1)
        words = self._known(_candidates(self._near_words.get, typed, 2))
        return _within(typed, {word[: len(typed) + more] for word in words for more in (-1, 0, 1)}, 2)

    def _completions(self, start: str) -> Iterator[tuple[float, str]]:
        for word, record in self._words.scan(start.encode()):
            if (popularity := self._popularity(record)) is not None:
                yield popularity, word.decode()

    def _known(self, indexed: set[str]) -> Iterable[str]:
        return indexed

    def _popularity(self, record: bytes) -> float | None:
        popularity: float = _RECORD.unpack(record)[0]
        return popularity

    def _doubt(self, record: bytes | None) -> bool:
        return record is not None and record[-1] == 1


def sections(words: Mapping[str, float]) -> Iterator[tuple[str, list[tuple[bytes, bytes]]]]:
    """The stored form of words and their popularities, which come most popular first."""
    starts: dict[str, float] = {}
    for word, popularity in words.items():
        for length in range(SHORTEST_START, min(len(word), INDEXED_LETTERS) + 1):
            starts.setdefault(word[:length], popularity)
    for name, held in (("words", words), ("starts", starts)):
        index = {
            key.encode(): " ".join(near[:MAX_BUCKET]).encode()
            for key, near in symspell_index(held, EDITS[name])
        }
        doubted = _doubted(held, index.get, EDITS[name], words)
        yield name, sorted((text.encode(), _RECORD.pack(p, text in doubted)) for text, p in held.items())
        yield f"near_{name}", sorted(index.items())


def symspell_index(words: Iterable[str], edits: int) -> Iterator[tuple[str, list[str]]]:
    from symspellpy import SymSpell  # here, because serving has no use for it

    symspell = SymSpell(max_dictionary_edit_distance=edits, prefix_length=INDEXED_LETTERS)
    for word in words:
        symspell.create_dictionary_entry(word, 1)
    return ((key, near) for key, near in symspell.deletes.items() if key)


def _doubted(held: Mapping[str, float], index: Lookup, edits: int, rivals: Mapping[str, float]) -> set[str]:
    rarest = min(held.values(), default=0.0)
    doubted: set[str] = set()
    for rival, popularity in islice(rivals.items(), MAX_RIVALS):
        limit = popularity - GUESSING.doubt_ratio
        if limit < rarest:
            break
        rare = {text for text in _candidates(index, rival, edits) - doubted if held[text] <= limit}
        for text, _ in _within(rival, rare, edits):
            affordable = min(popularity - held[text] + GUESSING.doubt_margin, word_budget(len(text)))
            if len(text) >= SHORTEST_START and slip_cost(text, rival) <= affordable:
                doubted.add(text)
    return doubted


def _candidates(index: Lookup, typed: str, edits: int) -> set[str]:
    """SymSpell's idea: words that are near each other share a key once letters are deleted."""
    head = typed[:INDEXED_LETTERS]
    lengths = range(max(len(head) - edits, 1), len(head) + 1)
    keys = {"".join(kept) for length in lengths for kept in combinations(head, length)}
    return set(b" ".join(filter(None, [index(key.encode()) for key in keys])).decode().split())


def _within(typed: str, words: set[str], edits: int) -> list[tuple[str, int]]:
    found = process.extract(typed, list(words), scorer=OSA.distance, score_cutoff=edits, limit=None)
    return [(word, int(distance)) for word, distance, _ in found if distance]


def _max_edits(word: str) -> int:
    return 1 if len(word) < 4 else 2 if len(word) < 7 else 3


def _get(section: Section, word: str) -> bytes | None:
    """The store refuses to look for an empty key or a very long one."""
    return section.get(word.encode()) if 0 < len(word) <= GUESSING.max_word_chars else None
