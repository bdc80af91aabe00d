"""A segment's arrays, for compiled code. core/index/writer.py makes them.

Entries are numbered by popularity, so the first numbers of any list are its best entries.
Keys are numbered alphabetically, so the keys with one start are a range.
"""

import cython

from core.index.arrays import Arrays


class Strings:
    """A list of texts in UTF-8."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        self.letters, self.at = arrays[name], arrays[f"{name}.at"]
        self.count = len(self.at) - 1

    def raw(self, number: cython.uint) -> bytes:
        start: cython.uint = self.at[number]
        end: cython.uint = self.at[number + 1]
        if start == end:
            return b""
        if not start < end <= self.letters.shape[0]:
            raise IndexError("A text lies outside its file.")
        return cython.cast(cython.p_char, cython.address(self.letters[start]))[: end - start]

    def text(self, number: cython.uint) -> str:
        return self.raw(number).decode()

    def characters(self, number: cython.uint) -> cython.uint:
        count: cython.uint = 0
        for at in range(self.at[number], self.at[number + 1]):
            count += self.letters[at] & 0xC0 != 0x80
        return count

    def compare(self, number: cython.uint, key: bytes) -> cython.int:
        """-1 if that text sorts before the key, 0 if it starts with it, and 1 if it sorts after those."""
        at: cython.uint = self.at[number]
        end: cython.uint = self.at[number + 1]
        letter: cython.uchar
        for letter in key:
            if at == end or self.letters[at] < letter:
                return -1
            if self.letters[at] > letter:
                return 1
            at += 1
        return 0

    def find(self, key: bytes, is_start: cython.bint) -> tuple[cython.uint, cython.uint]:
        """In a sorted list, the range of the texts that start with the key, or else of the one that equals it."""
        low: cython.uint = 0
        high: cython.uint = self.count
        beyond: cython.uint = self.count
        middle: cython.uint
        while low < high:
            middle = low + (high - low) // 2
            order = self.compare(middle, key)
            if order < 0:
                low = middle + 1
            else:
                high = middle
                beyond = middle if order else beyond
        first: cython.uint = low
        if not is_start:
            return first, first + (first < beyond and self.at[first + 1] - self.at[first] == len(key))
        while low < beyond:
            middle = low + (beyond - low) // 2
            if self.compare(middle, key):
                beyond = middle
            else:
                low = middle + 1
        return first, low


class Field:
    """Keys, the entries under each (its postings), and the keys that each entry holds.

    `tree` is a binary tree over the keys. Each node has the first entry under any key below it.
    """

    def __init__(self, arrays: Arrays, name: str) -> None:
        self.keys, self.tree = Strings(arrays, name), arrays[f"{name}.tree"]
        self.posting_at, self.postings = arrays[f"{name}.posting_at"], arrays[f"{name}.postings"]
        self.held_at, self.held = arrays[f"{name}.held_at"], arrays[f"{name}.held"]

    def under(self, key: str) -> list[int]:
        first, end = self.keys.find(key.encode(), False)
        return [self.postings[at] for at in range(self.posting_at[first], self.posting_at[end])]

    def count(self, key: str, is_start: cython.bint) -> int:
        """How many postings it has."""
        first, end = self.keys.find(key.encode(), is_start)
        return self.posting_at[end] - self.posting_at[first]

    def keys_starting(self, start: str) -> list[str]:
        first, end = self.keys.find(start.encode(), True)
        return [self.keys.text(number) for number in range(first, end)]

    def keys_of(self, entry: cython.uint) -> list[str]:
        return [self.keys.text(self.held[at]) for at in range(self.held_at[entry], self.held_at[entry + 1])]


class FlatSegment:
    """Entries, with three fields that find them: the starts of their texts, their words, and their facets."""

    def __init__(self, arrays: Arrays) -> None:
        self.starts, self.words = Field(arrays, "starts"), Field(arrays, "words")
        self.facets = Field(arrays, "facets")

        # By entry
        self.popularities = arrays["popularities"]
        self.texts, self.data = Strings(arrays, "texts"), Strings(arrays, "data")
        self.keys = Strings(arrays, "keys")  # its `Entry.key`, unless that is its text
        self.identities = arrays["identities"]  # a hash of that
        self.lengths = arrays["lengths"]  # in words
        self.groups = arrays["groups"]  # the same for the variants of one product, or else 0
        # For each of its folded letters, a start and an end in its text, unless each stands in its own place.
        self.origin_at, self.origins = arrays["origin_at"], arrays["origins"]
        self.size = len(self.popularities)

        self.bits = arrays["bits"]  # by word: which of 64 ranges it is in
        # For each of `words.postings`, the bits of that entry's words. So a scan reads them in a row.
        self.signatures = arrays["signatures"]
        self.places = arrays["places"]  # three numbers for each of `words.held`: see core/index/analysis.py
        self.spelling, self.spelling_at = (
            arrays["spelling"],
            arrays["spelling_at"],
        )  # see core/index/spelling.py

    def popularity(self, entry: cython.uint) -> cython.double:
        return self.popularities[entry]

    def key(self, entry: cython.uint) -> bytes:
        return self.keys.raw(entry) or self.texts.raw(entry)

    def span_in_text(
        self, entry: cython.uint, start: cython.uint, end: cython.uint
    ) -> tuple[cython.uint, cython.uint]:
        """The part of the entry's text that gave these folded letters."""
        first: cython.uint = self.origin_at[entry]
        beyond: cython.uint = self.origin_at[entry + 1]
        if first == beyond:
            return start, end
        return self.origins[min(first + 2 * start, beyond - 2)], self.origins[
            min(first + 2 * end, beyond) - 1
        ]


def spelling_hash(text: str, without: cython.int = -1, also_without: cython.int = -1) -> cython.uint:
    """FNV-1a of the text, less the letters at those places."""
    hashed: cython.uint = 0x811C9DC5
    at: cython.int
    for at in range(len(text)):
        if at != without and at != also_without:
            hashed = (hashed ^ cython.cast(cython.uint, ord(text[at]))) * 0x01000193
    return hashed
