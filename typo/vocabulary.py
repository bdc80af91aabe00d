"""A collection's own words, with a SymSpell index of them, as plain key-value data.

symspellpy computes the index at build time. Look-ups read it from the memory-mapped store, so that
workers share one copy. The sections are:

    words.popularity   word -> its popularity, and whether it is doubted
    starts.popularity  the first 3 to 7 letters of a word -> the same, for the best word with them
    words.near         a word's first 7 letters, less up to 2 -> those words
    starts.near        a start, less up to 1 letter -> those starts
    stems              a language and a stem -> the words that have it
    dictionary         a word of English or of the collection's language -> whether it is a stop word
    language           `main` -> the collection's language
"""

import heapq
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import chain, combinations, islice
from struct import Struct

from rapidfuzz import process
from rapidfuzz.distance import OSA

from core.index.store import Lookups, Pair, Sections
from core.text.folding import fold
from core.text.languages import frequencies, languages_of, stop_words
from core.text.stems import stemming_languages, stems
from core.text.words import is_symbol, is_unspaced
from typo.costs import SPELLING, slip_cost, word_budget

EDITS = {"words": 2, "starts": 1}  # the most letters that their index leaves out
MAIN = b"main"
INDEXED_LETTERS = 7
SHORTEST_START = 3
MAX_BUCKET = 200  # the most popular words under one index key; it bounds a look-up
# How many of those may have lost two letters to it. Only a popular word is worth two edits.
MAX_FAR_WORDS = 24
MAX_RIVALS = 10_000  # how many of the most popular words can cast doubt on others

_REAL = 2e-6  # a frequency in a language
_IS_STOP_WORD = b"1"
RECORD = Struct("<f?")

Lookup = Callable[[bytes], bytes | None]


class Vocabulary:
    """The public words: which exist, how popular they are, and which are near a typed one."""

    def __init__(self, store: Sections) -> None:
        self._words, self._starts = store.section("words.popularity"), store.section("starts.popularity")
        self._near_words, self._near_starts = store.section("words.near"), store.section("starts.near")
        self._stems, self._dictionary = store.section("stems"), store.section("dictionary")
        self.language = (store.section("language").get(MAIN) or b"").decode()

    def popularity(self, word: str) -> float | None:
        return _popularity(_get(self._words, word))

    def start_popularity(self, start: str) -> float | None:
        """The popularity of the best word that starts so."""
        if SHORTEST_START <= len(start) <= INDEXED_LETTERS:
            return _popularity(self._starts.get(start.encode()))
        return max((popularity for popularity, _ in self._completions(start)), default=None)

    def is_start(self, start: str) -> bool:
        return len(start) <= SPELLING.max_word_chars and self._words.has_prefix(start.encode())

    def is_doubted(self, word: str) -> bool:
        """Whether the word is far rarer than a near neighbour."""
        return _doubt(_get(self._words, word))

    def is_doubted_start(self, start: str) -> bool:
        """Whether every word that starts so is far rarer than a word that is spelled almost so."""
        return _doubt(_get(self._starts, start))

    def is_real(self, word: str) -> bool:
        """Whether the language has it, though the collection may not."""
        return _get(self._dictionary, word) is not None

    def is_stop_word(self, word: str) -> bool:
        return _get(self._dictionary, word) == _IS_STOP_WORD

    def inflections(self, word: str) -> list[str]:
        """The other words with the same stem, the nearest in length first."""
        languages = stemming_languages(word)
        if len(languages) > 1 and self.is_real(word):  # In Portuguese, `chair` would be a form of `chaos`.
            languages = tuple({"en", self.language}.intersection(languages))
        found = (self._stems.get(stem.encode()) or b"" for stem in stems(word, languages))
        others = self._known(set(b" ".join(found).decode().split()) - {word})
        return sorted(others, key=lambda other: (abs(len(other) - len(word)), other))

    def completions(self, start: str, limit: int) -> list[tuple[float, str]]:
        return heapq.nlargest(limit, self._completions(start))

    def near_words(self, typed: str) -> list[tuple[str, int]]:
        """Other words within a few edits, with the number of edits."""
        edits = _max_edits(typed)
        return _within(typed, _candidates(self._near_words.get, typed, min(edits, EDITS["words"])), edits)

    def neighbours(self, typed: str) -> list[str]:
        """The words within one edit."""
        near = (
            _within(typed, _candidates(self._near_words.get, typed, 1), 1)
            if len(typed) > SHORTEST_START
            else []
        )
        return sorted(word for word, _ in near)

    def near_starts(self, typed: str) -> list[tuple[str, int]]:
        """Starts of words within one edit of an unfinished word, or two of a long one."""
        if len(typed) < INDEXED_LETTERS:
            return _within(typed, _candidates(self._near_starts.get, typed, 1), 1)
        words = self._known(_candidates(self._near_words.get, typed, 2))
        return _within(typed, {word[: len(typed) + more] for word in words for more in (-1, 0, 1)}, 2)

    def _completions(self, start: str) -> Iterator[tuple[float, str]]:
        return (
            (RECORD.unpack(record)[0], word.decode()) for word, record in self._words.scan(start.encode())
        )

    def _known(self, indexed: set[str]) -> Iterable[str]:
        return indexed


def _popularity(record: bytes | None) -> float | None:
    return float(RECORD.unpack(record)[0]) if record else None


def _doubt(record: bytes | None) -> bool:
    return record is not None and record[-1] == 1


def is_spelled(word: str) -> bool:
    """Whether it can be misspelled, and so belongs in a vocabulary."""
    return not (word.isdigit() or is_symbol(word) or is_unspaced(word))


def starts_of(word: str) -> Iterator[str]:
    return (word[:length] for length in range(SHORTEST_START, min(len(word), INDEXED_LETTERS) + 1))


def spelling_sections(words: Mapping[str, float]) -> Iterator[tuple[str, list[Pair]]]:
    """The stored form of words and their popularities, which come most popular first."""
    starts: dict[str, float] = {}
    for word, popularity in words.items():
        for start in starts_of(word):
            starts.setdefault(start, popularity)
    for name, popularities in (("words", words), ("starts", starts)):
        near = {key: texts[:MAX_BUCKET] for key, texts in symspell_index(popularities, EDITS[name])}
        doubted = _doubted(popularities, near, EDITS[name], words)
        records = ((text.encode(), RECORD.pack(p, text in doubted)) for text, p in popularities.items())
        yield f"{name}.popularity", sorted(records)
        yield f"{name}.near", sorted((key.encode(), _bucket(key, texts)) for key, texts in near.items())


def _bucket(key: str, texts: list[str]) -> bytes:
    if len(texts) > MAX_FAR_WORDS:
        far = [text for text in texts if len(text[:INDEXED_LETTERS]) > len(key) + 1]
        left_out = set(far[MAX_FAR_WORDS:])
        texts = [text for text in texts if text not in left_out]
    return " ".join(texts).encode()


def own_stems(word: str, main_language: str) -> set[str]:
    """Its stems in the languages that it is likely to be in. A typed word is stemmed in all of them."""
    possible = stemming_languages(word)
    if len(possible) <= 1:
        return stems(word, possible)
    return stems(word, {*(languages_of(word) or ("en", "de")), main_language}.intersection(possible))


@cache
def dictionary(language: str) -> list[Pair]:
    real = {
        fold(word) for one in {"en", language} for word, share in frequencies(one).items() if share > _REAL
    }
    stops = set(map(fold, stop_words(language)))
    return sorted((word.encode(), _IS_STOP_WORD * (word in stops)) for word in real if word.isalpha())


def symspell_index(words: Iterable[str], edits: int) -> Iterator[tuple[str, list[str]]]:
    from symspellpy import SymSpell  # here, because serving has no use for it

    symspell = SymSpell(max_dictionary_edit_distance=edits, prefix_length=INDEXED_LETTERS)
    for word in words:
        symspell.create_dictionary_entry(word, 1)
    return ((key, near) for key, near in symspell.deletes.items() if key)


def _doubted(
    texts: Mapping[str, float], index: Mapping[str, list[str]], edits: int, rivals: Mapping[str, float]
) -> set[str]:
    rarest = min(texts.values(), default=0.0)
    doubted: set[str] = set()
    for rival, popularity in islice(rivals.items(), MAX_RIVALS):
        limit = popularity - SPELLING.doubt_ratio
        if limit < rarest:
            break
        near = {text for key in near_keys(rival, edits) for text in index.get(key.decode(), ())}
        rare = {text for text in near - doubted if texts[text] <= limit}
        for text, _ in _within(rival, rare, edits):
            affordable = min(popularity - texts[text] + SPELLING.doubt_margin, word_budget(len(text)))
            if len(text) >= SHORTEST_START and slip_cost(text, rival) <= affordable:
                doubted.add(text)
    return doubted


@lru_cache(maxsize=64)  # Each segment is asked for the same typed word.
def near_keys(text: str, edits: int) -> set[bytes]:
    """SymSpell's idea: words that are near each other share a key once letters are deleted."""
    head = text[:INDEXED_LETTERS]
    lengths = range(max(len(head) - edits, 1), len(head) + 1)
    kept = chain.from_iterable([combinations(head, length) for length in lengths])
    return set(map(str.encode, map("".join, kept)))


def _candidates(index: Lookup, typed: str, edits: int) -> set[str]:
    return set(b" ".join(filter(None, map(index, near_keys(typed, edits)))).decode().split())


def _within(typed: str, words: set[str], edits: int) -> list[tuple[str, int]]:
    if not words:
        return []
    found = process.extract(typed, list(words), scorer=OSA.distance, score_cutoff=edits, limit=None)
    return [(word, int(distance)) for word, distance, _ in found if distance]


def _max_edits(word: str) -> int:
    return 1 if len(word) < 4 else 2 if len(word) < 7 else 3


def _get(section: Lookups, word: str) -> bytes | None:
    """The store refuses to look for an empty key or a very long one."""
    return section.get(word.encode()) if 0 < len(word) <= SPELLING.max_word_chars else None
