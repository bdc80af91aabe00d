"""The one way to read postings: the best entries first, and only those that the query may see."""

from collections.abc import Callable

import cython
from cython.cimports.core.index.entry_set import EntrySet
from cython.cimports.core.index.flat import Field, FlatSegment
from cython.cimports.libc.math import INFINITY, rint

from core.index.entries import Entry

_STEPS = cython.declare(cython.double, 2.0**20)
_BATCH = cython.declare(cython.size_t, 64)  # postings, between two looks at whether to go on
# So many postings are passed over in the time that one entry is read.
_POSTINGS_PER_ENTRY = cython.declare(cython.int, 8)


def exact(cost: cython.double) -> cython.double:
    """Rounded to a power of two, so that sums are the same in any order, and ties are real."""
    return rint(cost * _STEPS) / _STEPS


class View:
    """One ranked list of one segment, less what a query may not see."""

    def __init__(
        self,
        segment: FlatSegment,
        accepted: EntrySet | None = None,
        hidden: EntrySet | None = None,
        scopes: tuple[str, ...] = (),
        locale: str = "",
        scale: float = 0.0,
        costs: tuple[tuple[str, float], ...] = (),
    ) -> None:
        self.segment, self.locale = segment, locale
        self.accepted = accepted  # by locale, scope and filters. None stands for all entries.
        self.hidden = hidden  # blocked, deleted or replaced
        self.scopes = scopes  # if its entries are private
        self.scale = scale  # added to a popularity, so that a locale's are on the scale of the global ones
        self.costs = costs  # what each of its entries pays
        self.offset = exact(scale - sum([cost for _, cost in costs]))
        # These entries are also put to `check`, which is too dear to run on all of them.
        self.checked: EntrySet | None = None
        self.check: Callable[[Entry], bool] | None = None

    def accepts(self, entry: cython.uint) -> cython.bint:
        is_accepted: cython.bint = self.accepted is None or self.accepted.has(entry)
        return is_accepted and (self.hidden is None or not self.hidden.has(entry))

    def __contains__(self, entry: cython.uint) -> bool:
        return self.accepts(entry)

    def allowed(self, entries: EntrySet) -> EntrySet:
        entries = entries if self.accepted is None else entries & self.accepted
        return entries if self.hidden is None else entries - self.hidden


class Scan:
    """Gives `take` the accepted entries under some keys, but none that follows a hopeless one.

    An entry's signature must have a bit of each of the first `needs` masks in `needed`. Each posting that is read
    takes one from `allowance`. `signature` is that of the entry that is being taken.
    """

    def is_hopeless(self, entry: cython.uint) -> cython.bint:
        """If so, every less popular entry must be hopeless too."""
        return False

    def take(self, entry: cython.uint) -> cython.int:
        raise NotImplementedError

    def has_ended(self, entry: cython.uint) -> cython.bint:
        if entry < self.cutoff and self.is_hopeless(entry):
            self.cutoff = entry
        return entry >= self.cutoff

    def read(self, field: Field, first: cython.uint, end: cython.uint) -> cython.int:
        """The range is made of a few whole branches of the tree. The largest, which is the likeliest, goes first."""
        leaves: cython.size_t = field.keys.count
        level: cython.int
        for level in range(32, -1, -1):
            low: cython.size_t = ((leaves + first - 1) >> level) + 1
            high: cython.size_t = (leaves + end) >> level
            if low < high and low & 1:
                self.read_node(field, low)
            if low < high and high & 1:
                self.read_node(field, high - 1)
        return 0

    def read_node(self, field: Field, node: cython.size_t) -> cython.int:
        if self.has_ended(field.tree[node]):
            return 0
        if node < field.keys.count:
            better: cython.size_t = 2 * node + (field.tree[2 * node + 1] < field.tree[2 * node])
            self.read_node(field, better)
            return self.read_node(field, better ^ 1)
        key: cython.size_t = node - field.keys.count
        return self.read_postings(field, field.posting_at[key], field.posting_at[key + 1])

    def read_postings(self, field: Field, at: cython.size_t, end: cython.size_t) -> cython.int:
        segment = self.segment
        while at < end and not self.has_ended(field.postings[at]):
            stop: cython.size_t = min(at + _BATCH, end)
            self.allowance -= stop - at
            while at < stop:
                passes: cython.bint = True
                if field is segment.words:
                    self.signature = signature = segment.signatures[at]
                    for need in range(self.needs):
                        passes &= signature & self.needed[need] != 0
                if passes:
                    if field.postings[at] >= self.cutoff:
                        return 0
                    if self.view.accepts(field.postings[at]):
                        self.take(field.postings[at])
                at += 1
        return 0

    def prefers_accepted(self, postings: cython.size_t) -> cython.bint:
        """Whether reading all that the view accepts is quicker than reading so many postings."""
        return self.view.accepted is not None and self.view.accepted.count() < postings // _POSTINGS_PER_ENTRY

    def read_accepted(self) -> cython.int:
        entry, self.signature = self.view.accepted.next(0), ~cython.cast(cython.ulonglong, 0)
        while not self.has_ended(entry):
            if self.view.accepts(entry):
                self.take(entry)
            entry = self.view.accepted.next(entry + 1)
        return 0


@cython.final
@cython.cclass
class _Best(Scan):
    """Ends with the best entry as its cutoff."""

    @cython.cfunc
    @cython.exceptval(-1, check=True)
    def take(self, entry: cython.uint) -> cython.int:
        self.cutoff = entry
        return 0


def holds(field: Field, entry: cython.uint, first: cython.uint, end: cython.uint) -> cython.bint:
    for at in range(field.held_at[entry], field.held_at[entry + 1]):
        if first <= field.held[at] < end:
            return True
    return False


def best_under(view: View, field: Field, first: cython.uint, end: cython.uint) -> cython.uint:
    """The first entry of the view under those keys, or else the segment's size."""
    if first == end:
        return view.segment.size
    if first + 1 == end and view.accepts(field.postings[field.posting_at[first]]):  # nearly every time
        return field.postings[field.posting_at[first]]
    scan: _Best = _Best.__new__(_Best)
    scan.view, scan.segment, scan.cutoff = view, view.segment, view.segment.size
    scan.read(field, first, end)
    return scan.cutoff


def best_popularity(views: list[View], word_key: str, is_start: cython.bint) -> float | None:
    """Of the best entry with that word."""
    key, best = word_key.encode(), None
    view: View
    for view in views:
        first, end = view.segment.words.keys.find(key, is_start)
        entry = best_under(view, view.segment.words, first, end)
        if entry < view.segment.size and (best is None or view.segment.popularity(entry) > best):
            best = view.segment.popularity(entry)
    return best


def count_holders(views: list[View], word_key: str, is_start: cython.bint, most: cython.uint) -> int:
    """How often their entries have that word, up to `most`."""
    key = word_key.encode()
    count: cython.uint = 0
    view: View
    for view in views:
        words = view.segment.words
        first, end = words.keys.find(key, is_start)
        for at in range(words.posting_at[first], words.posting_at[end]):
            if count == most:
                break
            count += view.accepts(words.postings[at])
    return count


def holding_all(segment: FlatSegment, word_keys: list[str]) -> list[int]:
    """Every entry with all those words, in any order."""
    words, found = segment.words, []
    signature: cython.ulonglong = 0
    first: cython.uint
    end: cython.uint
    ranges = []
    for key in word_keys:
        first, end = words.keys.find(key.encode(), False)
        if first == end:
            return []
        ranges.append((words.posting_at[end] - words.posting_at[first], first, end))
        signature |= cython.cast(cython.ulonglong, 1) << segment.bits[first] % 64
    _, first, end = min(ranges)
    for at in range(words.posting_at[first], words.posting_at[end]):
        entry = words.postings[at]
        may_hold: cython.bint = segment.signatures[at] & signature == signature
        if may_hold and all([holds(words, entry, one[1], one[2]) for one in ranges]):
            found.append(entry)
    return found


def words_at_the_start(views: list[View], word_key: str) -> dict[int, float]:
    """The words that start that one, itself included: the popularity of each, by its number of letters."""
    found: dict = {}
    view: View
    for view in views:
        words = view.segment.words
        for length in range(1, len(word_key)):
            key = word_key[: length + 1].encode()
            first, end = words.keys.find(key, True)
            if first == end:
                break
            if words.keys.at[first + 1] - words.keys.at[first] == len(key):
                entry = best_under(view, words, first, first + 1)
                if entry < view.segment.size:
                    found[length] = max(view.segment.popularities[entry], found.get(length, -INFINITY))
    return found
