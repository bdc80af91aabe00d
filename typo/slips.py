"""What a slip costs, and the words of some segments that a typed one may be a slip for."""

from array import array
from collections import defaultdict

import cython
from cython.cimports.core.index.flat import FlatSegment, spelling_hash
from cython.cimports.core.index.scan import View, best_under

from core.index.keys import WORD
from core.index.spelling import AS_STEM, INDEXED_LETTERS
from typo.costs import QUIET, SOUND_ALIKE, SPELLING
from typo.layouts import NEIGHBOURING_KEYS

NEVER = cython.declare(cython.double, 1e9)
_LONGEST = cython.declare(cython.int, 44)  # letters of a word. The arrays of `Slips` have room for these.
_TABLED = cython.declare(cython.uint, 0x460)  # the letters with costs of their own, which end with Cyrillic
_MOST_EDITS = cython.declare(cython.int, 3)

_SLIP = cython.declare(cython.double, SPELLING.slip)
_FIRST = cython.declare(cython.double, SPELLING.first_letter)
_SWAP = cython.declare(cython.double, SPELLING.swap)
_DOUBLED = cython.declare(cython.double, SPELLING.doubled_letter)
_MISSING = cython.declare(cython.double, SPELLING.missing_letter)
_SOUND = cython.declare(cython.double, SPELLING.sound_alike)


def _replacement_costs() -> tuple[array, array]:
    """A small number for each letter, and a square table of costs by those numbers."""
    costs = {(pair[0], pair[1]): SPELLING.neighbouring_key for pair in NEIGHBOURING_KEYS}
    costs |= {pair: SPELLING.sound_alike for pair in SOUND_ALIKE if len(pair[0] + pair[1]) == 2}
    numbers, table = array("B", bytes(_TABLED)), array("d", [SPELLING.other_letter]) * (128 * 128)
    for number, letter in enumerate(sorted({pair[0] for pair in costs}), 1):
        numbers[ord(letter)] = number
    for (got, wanted), cost in costs.items():
        table[numbers[ord(got)] * 128 + numbers[ord(wanted)]] = cost
    return numbers, table


_NUMBERS = cython.declare(cython.uchar[::1])
_REPLACEMENTS = cython.declare(cython.double[::1])
_NUMBERS, _REPLACEMENTS = _replacement_costs()
_DIGRAPHS: dict = defaultdict(list)  # what else was meant by one or two letters, where either side has two
for _got, _wanted in sorted(SOUND_ALIKE):
    _DIGRAPHS[_got] += [_wanted] * (len(_got + _wanted) > 2)


@cython.cfunc
@cython.inline
def _number_of(letter: cython.uint) -> cython.int:
    return _NUMBERS[letter] if letter < _TABLED else 0


@cython.final
@cython.cclass
class Slips:
    """A weighted edit distance from one typed word to many."""

    typed: str
    length: cython.int
    extra: cython.double[45]  # by typed letter: its cost if it is one too many
    digraphs: list  # by typed letter: pairs of how many letters end there, and what they may stand for
    grid: cython.double[45][45]  # the cost from each start of the typed word to each start of the other

    def __init__(self, typed: str) -> None:
        self.typed, self.length, self.digraphs = typed, min(len(typed), _LONGEST), []
        for at in range(self.length):
            letter, before = typed[at : at + 1], typed[max(at - 1, 0) : at]
            is_near = before + letter in NEIGHBOURING_KEYS or typed[at : at + 2] in NEIGHBOURING_KEYS
            self.extra[at] = (
                SPELLING.neighbouring_key if is_near or letter in QUIET else SPELLING.extra_letter
            )
            if letter == before:
                self.extra[at] = _DOUBLED
            endings = (letter, before + letter) if before else (letter,)
            self.digraphs.append([(len(got), meant) for got in endings for meant in _DIGRAPHS.get(got, ())])

    @cython.cfunc
    def fill(self, meant: str, length: cython.int, budget: cython.double) -> cython.bint:
        """Fill the grid for so many letters. Return whether any start of those may be within the budget."""
        row: cython.int
        column: cython.int
        if length > _LONGEST or not (length and self.length):
            return False
        self.grid[0][0] = _SLIP + _FIRST * (meant[0] != self.typed[0])
        for column in range(length):
            self.grid[0][column + 1] = self.grid[0][column] + _missing(meant, column)
        least_before: cython.double = self.grid[0][0]
        for row in range(self.length):
            got: cython.Py_UCS4 = self.typed[row]
            self.grid[row + 1][0] = self.grid[row][0] + self.extra[row]
            least: cython.double = self.grid[row + 1][0]
            for column in range(length):
                wanted: cython.Py_UCS4 = meant[column]
                cost: cython.double = self.grid[row][column]
                if got != wanted:
                    cost += _REPLACEMENTS[_number_of(got) * 128 + _number_of(wanted)]
                    if row and column and got == meant[column - 1] and wanted == self.typed[row - 1]:
                        cost = min(cost, self.grid[row - 1][column - 1] + _SWAP)
                cost = min(cost, self.grid[row][column + 1] + self.extra[row])
                cost = min(cost, self.grid[row + 1][column] + _missing(meant, column))
                cost = min(cost, self.by_sound(row, meant, column))
                self.grid[row + 1][column + 1], least = cost, min(least, cost)
            if least > budget and least_before + _SWAP > budget:
                return False
            least_before = least
        return True

    @cython.cfunc
    @cython.inline
    def by_sound(self, row: cython.int, meant: str, column: cython.int) -> cython.double:
        letters: cython.int
        wanted: str
        least: cython.double = NEVER
        for letters, wanted in cython.cast(list, self.digraphs[row]):
            start: cython.int = column + 1 - len(wanted)
            if start >= 0 and meant[column] == wanted[len(wanted) - 1] and meant[start] == wanted[0]:
                least = min(least, self.grid[row + 1 - letters][start] + _SOUND)
        return least

    @cython.cfunc
    def cost(self, length: cython.int) -> cython.double:
        """To so many letters of the word that the grid was filled for."""
        return self.grid[self.length][length]


@cython.cfunc
@cython.inline
def _missing(meant: str, at: cython.int) -> cython.double:
    return _DOUBLED if at and meant[at] == meant[at - 1] else _MISSING


def slip_cost(typed: str, meant: str) -> float:
    """How unlikely it is that someone who meant one word typed the other."""
    slips: Slips = Slips(typed)
    if typed == meant:
        return 0.0
    return (
        slips.cost(len(meant)) if len(typed) <= _LONGEST and slips.fill(meant, len(meant), NEVER) else NEVER
    )


@cython.cfunc
def _add_listed(
    found: set, segment: FlatSegment, hashed: cython.ulonglong, least: cython.double
) -> cython.int:
    """The lower halves of the numbers under one key of the index, for the words that are popular enough."""
    low: cython.size_t = 0
    high: cython.size_t = segment.spelling.shape[0]
    while low < high:
        middle: cython.size_t = (low + high) // 2
        if segment.spelling[middle] >> 32 < hashed:
            low = middle + 1
        else:
            high = middle
    while (
        low < cython.cast(cython.size_t, segment.spelling.shape[0]) and segment.spelling[low] >> 32 == hashed
    ):
        target: cython.uint = cython.cast(cython.uint, segment.spelling[low])
        if segment.popularity(segment.words.tree[segment.words.keys.count + (target >> 4)]) >= least:
            found.add(target)
        low += 1
    return 0


def near_keys(head: str, edits: cython.int) -> set[int]:
    """The hashes of a word's first letters, less one of them, and with two `edits` also less two."""
    keys = {spelling_hash(head)}
    for at in range(len(head)):
        keys.add(spelling_hash(head, at))
        for later in range(at + 1, len(head) if edits > 1 else 0):
            keys.add(spelling_hash(head, at, later))
    return keys


def near_words(
    views: list[View], typed: str, is_open: cython.bint, budget: cython.double, least: cython.double = -NEVER
) -> dict[tuple[str, bool], tuple[float, float]]:
    """Each is a word, or the start of one if `is_open`, with the slip's cost and a popularity of at least `least`."""
    slips: Slips | None = None
    found: dict = {}
    view: View
    target: cython.uint
    length: cython.int = len(typed)
    keys: set = near_keys(typed[:INDEXED_LETTERS], 1 + (length > 3))
    for view in views:
        targets: set = set()
        for key in keys if view.segment.size and view.segment.popularity(0) >= least else ():
            _add_listed(targets, view.segment, key, least)
        for target in targets:
            letters: cython.int = target & 15
            if letters == AS_STEM or (letters and not is_open):
                continue
            word: str = view.segment.words.keys.text(target >> 4)[1:]
            shortest: cython.int = letters or (length - 1 if is_open and length >= 6 else len(word))
            longest: cython.int = min(letters or len(word), length + _MOST_EDITS, len(word))
            slips = slips or Slips(typed)
            if shortest > length + _MOST_EDITS or not slips.fill(word, longest, budget):
                continue
            if longest == len(word) and not letters and slips.cost(longest) <= budget and word != typed:
                _note(found, view, word, False, slips.cost(longest), least)
            if letters or (is_open and length >= 6):
                for letters in range(shortest, min(longest, length + 1) + 1):
                    if slips.cost(letters) <= budget and not word[:letters].startswith(typed):
                        _note(found, view, word[:letters], True, slips.cost(letters), least)
    return found


@cython.cfunc
def _note(
    found: dict, view: View, text: str, is_start: cython.bint, cost: cython.double, least: cython.double
) -> cython.int:
    first, end = view.segment.words.keys.find((WORD + text).encode(), is_start)
    entry = best_under(view, view.segment.words, first, end)
    if entry < view.segment.size and view.segment.popularity(entry) >= least:
        pair = cost, view.segment.popularity(entry)
        found[text, is_start] = max(pair, found.get((text, is_start), pair))
    return 0


def words_with_stems(views: list[View], stems: set[str]) -> set[str]:
    """A few may have another stem with the same hash, or be in no entry that the views accept."""
    words: set = set()
    view: View
    for view in views:
        found: set = set()
        for stem in stems:
            _add_listed(found, view.segment, spelling_hash(stem), -NEVER)
        words.update([view.segment.words.keys.text(one >> 4)[1:] for one in found if one & 15 == AS_STEM])
    return words
