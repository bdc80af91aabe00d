"""What a slip costs, and the words of some segments that a typed one may be a slip for."""

import heapq
from array import array

import cython
from cython.cimports.core.index.flat import FlatSegment, spelling_hash
from cython.cimports.core.index.scan import View, best_under

from core.index.keys import WORD
from core.index.spelling import AS_STEM, INDEXED_LETTERS
from typo.costs import QUIET, SOUND_ALIKE, SPELLING
from typo.layouts import NEIGHBOURING_KEYS

# By a text and whether it is only a start: the cost of the slip, and its popularity.
Near = dict[tuple[str, bool], tuple[float, float]]

NEVER = cython.declare(cython.double, 1e9)
_LONGEST = cython.declare(cython.int, 44)  # letters of a word. The arrays of `Slips` have room for these.
_TABLED = cython.declare(cython.uint, 0x3164)  # the letters with costs of their own, which end with Korean
_AS_STEM = cython.declare(cython.int, AS_STEM)
_LONG_START = cython.declare(cython.int, INDEXED_LETTERS - 1)
_MOST_EDITS = cython.declare(cython.int, 3)

_SLIP = cython.declare(cython.double, SPELLING.slip)
_FIRST = cython.declare(cython.double, SPELLING.first_letter)
_SWAP = cython.declare(cython.double, SPELLING.swap)
_DOUBLED = cython.declare(cython.double, SPELLING.doubled_letter)
_MISSING = cython.declare(cython.double, SPELLING.missing_letter)
_EXTRA = cython.declare(cython.double, SPELLING.extra_letter)
_NEIGHBOURING = cython.declare(cython.double, SPELLING.neighbouring_key)
_SOUND = cython.declare(cython.double, SPELLING.sound_alike)


def _replacement_costs() -> tuple[array, array]:
    """A small number for each letter, and a square table of costs by those numbers."""
    costs = {(pair[0], pair[1]): SPELLING.neighbouring_key for pair in NEIGHBOURING_KEYS}
    costs |= {pair: SPELLING.sound_alike for pair in SOUND_ALIKE if len(pair[0] + pair[1]) == 2}
    numbers, table = array("B", bytes(_TABLED)), array("d", [SPELLING.other_letter]) * (256 * 256)
    for number, letter in enumerate(sorted({pair[0] for pair in costs}), 1):
        numbers[ord(letter)] = number
    for (got, wanted), cost in costs.items():
        table[numbers[ord(got)] * 256 + numbers[ord(wanted)]] = cost
    return numbers, table


def _digraphs() -> dict[str, list[str]]:
    """What else one or two letters may stand for, where either side has two."""
    meant: dict[str, list[str]] = {}
    for got, wanted in sorted(SOUND_ALIKE):
        if len(got + wanted) > 2:
            meant.setdefault(got, []).append(wanted)
    return meant


_NUMBERS = cython.declare(cython.uchar[::1])
_REPLACEMENTS = cython.declare(cython.double[::1])
_NUMBERS, _REPLACEMENTS = _replacement_costs()
_DIGRAPHS = cython.declare(dict, _digraphs())
_NEIGHBOURS = cython.declare(frozenset, NEIGHBOURING_KEYS)
_QUIET = cython.declare(frozenset, QUIET)

# So many typed letters end in that row, and may stand for so many that start and end with those.
Digraph = cython.struct(
    row=cython.int, typed=cython.int, meant=cython.int, first=cython.uint, last=cython.uint
)


@cython.final
@cython.cclass
class Slips:
    """A weighted edit distance from one typed word to many. Rows are its letters, and columns those of the other."""

    length: cython.int
    typed: cython.uint[44]
    extra: cython.double[44]  # by row: the cost if that letter is one too many
    digraphs: Digraph[44]
    digraph_count: cython.int
    grid: cython.double[45][45]  # the cost from each start of the typed word to each start of the other

    def __init__(self, typed: str) -> None:
        self.length = min(len(typed), _LONGEST)
        for row in range(self.length):
            letter: str = typed[row : row + 1]
            pair: str = typed[row - 1 : row + 1] if row else ""
            is_likely = pair in _NEIGHBOURS or typed[row : row + 2] in _NEIGHBOURS or letter in _QUIET
            self.typed[row], self.extra[row] = ord(letter), _NEIGHBOURING if is_likely else _EXTRA
            if row and self.typed[row] == self.typed[row - 1]:
                self.extra[row] = _DOUBLED
            for got in (letter, pair):
                for meant in _DIGRAPHS.get(got, ()):
                    if self.digraph_count < _LONGEST:
                        digraph = Digraph(
                            row, len(got), len(meant), ord(meant[0]), ord(meant[len(meant) - 1])
                        )
                        self.digraphs[self.digraph_count] = digraph
                        self.digraph_count += 1

    @cython.cfunc
    def fill(self, word: str, length: cython.int, budget: cython.double) -> cython.bint:
        """Fill the grid for so many of its letters. Return whether any start of those may be within the budget."""
        meant = cython.declare(cython.uint[44])
        missing = cython.declare(cython.double[44])  # by column: the cost if that letter was not typed
        if length > _LONGEST or not (length and self.length):
            return False
        least_before: cython.double = _SLIP + (0 if ord(word[0]) == self.typed[0] else _FIRST)
        self.grid[0][0] = least_before
        for column in range(length):
            meant[column] = ord(word[column])
            missing[column] = _DOUBLED if column and meant[column] == meant[column - 1] else _MISSING
            self.grid[0][column + 1] = self.grid[0][column] + missing[column]
        for row in range(self.length):
            least = self.fill_row(row, meant, missing, length)
            if least > budget and least_before + _SWAP > budget:
                return False
            least_before = least
        return True

    @cython.cfunc
    def fill_row(
        self, row: cython.int, meant: cython.p_uint, missing: cython.p_double, length: cython.int
    ) -> cython.double:
        """Return its least cost."""
        got, first, end = self.typed[row], 0, self.digraph_count
        while first < end and self.digraphs[first].row < row:
            first += 1
        self.grid[row + 1][0] = least = self.grid[row][0] + self.extra[row]
        for column in range(length):
            wanted, cost = meant[column], self.grid[row][column]
            if got != wanted:
                cost += _REPLACEMENTS[_number_of(got) * 256 + _number_of(wanted)]
                if row and column and got == meant[column - 1] and wanted == self.typed[row - 1]:
                    cost = min(cost, self.grid[row - 1][column - 1] + _SWAP)
            cost = min(
                cost,
                self.grid[row][column + 1] + self.extra[row],
                self.grid[row + 1][column] + missing[column],
            )
            at = first
            while at < end and self.digraphs[at].row == row:
                digraph, at = self.digraphs[at], at + 1
                start = column + 1 - digraph.meant
                if wanted == digraph.last and start >= 0 and meant[start] == digraph.first:
                    cost = min(cost, self.grid[row + 1 - digraph.typed][start] + _SOUND)
            self.grid[row + 1][column + 1], least = cost, min(least, cost)
        return least

    @cython.cfunc
    def cost(self, length: cython.int) -> cython.double:
        """To so many letters of the word that the grid was filled for."""
        return self.grid[self.length][length]


@cython.cfunc
@cython.inline
def _number_of(letter: cython.uint) -> cython.int:
    return _NUMBERS[letter] if letter < _TABLED else 0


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
    bucket: cython.size_t = hashed * (segment.spelling_at.shape[0] - 1) >> 32
    words = segment.words
    for at in range(segment.spelling_at[bucket], segment.spelling_at[bucket + 1]):
        target: cython.uint = cython.cast(cython.uint, segment.spelling[at])
        is_listed: cython.bint = segment.spelling[at] >> 32 == hashed
        if is_listed and segment.popularities[words.tree[words.keys.count + (target >> 4)]] >= least:
            found.add(target)
    return 0


def near_keys(head: str, edits: cython.int) -> set[int]:
    """The hashes of a word's first letters, less one of them, and with two `edits` also less two."""
    keys = {spelling_hash(head)}
    for at in range(len(head)):
        keys.add(spelling_hash(head, at))
        for later in range(at + 1, len(head) if edits > 1 else 0):
            keys.add(spelling_hash(head, at, later))
    return keys


@cython.final
@cython.cclass
class _Finder:
    """Collects what one typed word may be a slip for. It passes over a word that cannot be among the likeliest."""

    typed: str
    slips: Slips
    budget: cython.double
    least: cython.double  # popularity
    found: dict
    promises: tuple  # For words and for starts, a heap of the best popularities less their costs.
    to_beat: cython.double[2]

    def __init__(self, typed: str, budget: cython.double, least: cython.double) -> None:
        self.typed, self.budget, self.least, self.found, self.promises = typed, budget, least, {}, ([], [])
        self.to_beat[0] = self.to_beat[1] = -NEVER

    @cython.cfunc
    def consider(self, view: View, target: cython.uint, is_open: cython.bint) -> cython.int:
        words, length = view.segment.words, len(self.typed)
        letters: cython.Py_ssize_t = target & 15
        is_word: cython.bint = not letters
        # The index has short starts. A long one is found through any word that has it: they share their keys.
        has_starts: cython.bint = is_open and (not is_word or length >= _LONG_START)
        if letters == _AS_STEM or not (is_word or has_starts):
            return 0
        best = view.segment.popularities[words.tree[words.keys.count + (target >> 4)]]
        to_beat = min(self.to_beat[0] if is_word else NEVER, self.to_beat[1] if has_starts else NEVER)
        budget = min(self.budget, best - to_beat)
        word: str = words.keys.text(target >> 4)[1:] if budget > _SLIP else ""
        longest: cython.Py_ssize_t = min(letters or len(word), length + _MOST_EDITS, len(word))
        if not word or (longest < len(word) and not has_starts):
            return 0
        if self.slips is None:
            self.slips = Slips(self.typed)
        if not self.slips.fill(word, longest, budget):
            return 0
        if is_word and longest == len(word) and self.slips.cost(longest) <= budget and word != self.typed:
            self.note(view, word, False)
        for cut in range(
            letters or max(length - 1, _LONG_START + 1), min(longest, length + 1) + 1 if has_starts else 0
        ):
            if self.slips.cost(cut) <= budget and not word[:cut].startswith(self.typed):
                self.note(view, word[:cut], True)
        return 0

    @cython.cfunc
    def note(self, view: View, text: str, is_start: cython.bint) -> cython.int:
        first, end = view.segment.words.keys.find((WORD + text).encode(), is_start)
        entry = best_under(view, view.segment.words, first, end)
        if entry == view.segment.size or view.segment.popularities[entry] < self.least:
            return 0
        cost, popularity = self.slips.cost(len(text)), view.segment.popularities[entry]
        if (text, is_start) not in self.found:
            heap: list = self.promises[is_start]
            heapq.heappush(heap, popularity - cost)
            if len(heap) > (SPELLING.starts_per_word if is_start else SPELLING.choices_per_word):
                self.to_beat[is_start] = heapq.heappop(heap)
        self.found[text, is_start] = max((cost, popularity), self.found.get((text, is_start), ()))
        return 0


def near_words(
    views: list[View],
    typed: str,
    is_open: cython.bint,
    budget: cython.double,
    edits: cython.int,
    least: cython.double = -NEVER,
) -> Near:
    """Words, and if `is_open` starts of words, with a popularity of at least `least`."""
    finder: _Finder = _Finder(typed, budget, least)
    keys = near_keys(typed[:INDEXED_LETTERS], edits if len(typed) >= SPELLING.shortest_with_two_edits else 1)
    view: View
    for view in views:
        targets: set = set()
        for key in keys if view.segment.size and view.segment.popularities[0] >= least else ():
            _add_listed(targets, view.segment, key, least)
        for target in targets:
            finder.consider(view, target, is_open)
    return finder.found


def words_with_stems(views: list[View], stems: set[str]) -> set[str]:
    """A few may have another stem with the same hash, or be in no entry that the views accept."""
    words: set = set()
    view: View
    for view in views:
        found: set = set()
        for stem in stems:
            _add_listed(found, view.segment, spelling_hash(stem), -NEVER)
        words.update([view.segment.words.keys.text(one >> 4)[1:] for one in found if one & 15 == _AS_STEM])
    return words
