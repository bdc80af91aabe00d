"""A segment's index of near words and of stems: one sorted array of 64-bit numbers.

SymSpell's idea is that words which are near each other share a key once letters are deleted. Each number has,
from its highest bits down: the hash of such a key or of a stem (32), the number of a word (28), and how many of
its letters the key was made from, or 0 for all of them (4). `spelling_at` says where each equal share of the hashes starts.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from core.index.flat import spelling_hash
from core.text.stems import stemming_languages, stems
from core.text.words import is_symbol, is_unspaced

INDEXED_LETTERS = 7
SHORTEST_START = 3
MAX_WORDS = 100_000  # the most popular ones of a public segment
AS_STEM = 15  # in place of a number of letters

_AT_ONCE = 2_000  # symspellpy takes over a kilobyte for each word


def is_spelled(word: str) -> bool:
    """Whether it can be misspelled."""
    return not (word.isdigit() or is_symbol(word) or is_unspaced(word))


def spelling_index(words: Mapping[str, int]) -> Iterator[int]:
    """From words, the most popular first, with their numbers. A start is listed with the best word that has it."""
    starts: dict[str, int] = {}
    for word, number in words.items():
        for length in range(SHORTEST_START, min(len(word), INDEXED_LETTERS - 1) + 1):
            starts.setdefault(word[:length], number << 4 | length)
        for stem in stems(word, stemming_languages(word)):
            yield spelling_hash(stem) << 32 | number << 4 | AS_STEM
    for targets, edits in (({word: number << 4 for word, number in words.items()}, 2), (starts, 1)):
        for key, near in _deletes(targets, edits):
            hashed = spelling_hash(key) << 32
            for text in near:
                yield hashed | targets[text]


def _deletes(texts: Iterable[str], edits: int) -> Iterator[tuple[str, list[str]]]:
    from symspellpy import SymSpell  # here, since keystrokes have no use for it

    texts = iter(texts)
    while batch := list(islice(texts, _AT_ONCE)):
        symspell = SymSpell(max_dictionary_edit_distance=edits, prefix_length=INDEXED_LETTERS)
        for text in batch:
            symspell.create_dictionary_entry(text, 1)
        yield from symspell.deletes.items()
