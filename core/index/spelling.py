"""A segment's index of near words and of stems: one sorted array of 64-bit numbers.

SymSpell's idea is that words which are near each other share a key once letters are deleted. Each number has,
from its highest bits down: the hash of such a key or of a stem (32), the number of a word (28), and how many of
its letters the key was made from, or 0 for all of them (4).
`spelling_at` says where each equal share of the hashes starts.
"""

from array import array
from collections.abc import Iterator, Mapping
from itertools import islice

from core.index.flat import spelling_hash
from core.text.stems import stemming_languages, stems
from core.text.words import is_symbol, is_unspaced

INDEXED_LETTERS = 7
SHORTEST_START = 3
MAX_WORDS = 100_000  # the most popular ones of a public segment
AS_STEM = 15  # in place of a number of letters

_AT_ONCE = 2_000  # symspellpy takes over a kilobyte for each word

_Batch = tuple[
    dict[str, int], bool
]  # texts with the lower halves of their numbers, and whether they are whole words


def is_spelled(word: str) -> bool:
    """Whether it can be misspelled."""
    return not (word.isdigit() or is_symbol(word) or is_unspaced(word))


def batches_of(words: Mapping[str, int]) -> Iterator[_Batch]:
    """From words, the most popular first, with their numbers. A start is listed with the best word that has it."""
    starts: dict[str, int] = {}
    for word, number in words.items():
        for length in range(SHORTEST_START, min(len(word), INDEXED_LETTERS - 1) + 1):
            starts.setdefault(word[:length], number << 4 | length)
    for targets, are_words in (
        ({word: number << 4 for word, number in words.items()}, True),
        (starts, False),
    ):
        pairs = iter(targets.items())
        while batch := dict(islice(pairs, _AT_ONCE)):
            yield batch, are_words


def indexed(batch: _Batch) -> bytes:
    """Its numbers of the index. A word may lose two letters, and a start one."""
    from symspellpy import SymSpell  # here, since keystrokes have no use for it

    targets, are_words = batch
    symspell = SymSpell(max_dictionary_edit_distance=1 + are_words, prefix_length=INDEXED_LETTERS)
    for text in targets:
        symspell.create_dictionary_entry(text, 1)
    numbers = [
        spelling_hash(key) << 32 | targets[text] for key, near in symspell.deletes.items() for text in near
    ]
    for word, target in targets.items() if are_words else ():
        numbers += [
            spelling_hash(stem) << 32 | target | AS_STEM for stem in stems(word, stemming_languages(word))
        ]
    return array("Q", numbers).tobytes()
