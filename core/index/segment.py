"""A segment: some entries in the order of their popularity, and the keys that find them."""

from collections.abc import Iterable, Iterator
from functools import partial

import msgspec

from core.cache import Memo
from core.index.analysis import Rest
from core.index.arrays import Arrays
from core.index.entries import POPULARITY_DIGITS, Entry
from core.index.entry_set import EntrySet
from core.index.filters import NOT, comparison_in, key_range
from core.index.flat import Field, FlatSegment, Strings
from core.index.keys import FORM, ID, LOCALE
from core.text.folding import fold
from core.text.words import Word

_SET_BYTES = 400
_FEW_POSTINGS = 1_000  # Their set is quicker to make again than it is worth keeping.

_parse_rest = msgspec.json.Decoder(Rest).decode
_NO_REST = Rest()


class Segment(FlatSegment):
    """It never changes, so threads may share it. The sets that it gives are shared too, and must not be changed."""

    def __init__(self, arrays: Arrays, *, is_private: bool) -> None:
        super().__init__(arrays)
        self.arrays, self.is_private, self._rest = arrays, is_private, Strings(arrays, "rest")
        self.has_every_spelling = not arrays["unspelled"][0]
        self.locales = {"", *(key.partition(":")[2] for key in self.facets.keys_starting(f"{LOCALE}:"))}
        self._sets = Memo(partial(_holders, self.facets, self.size), bytes_of)

    def entry(self, number: int) -> Entry:
        data, stored = self.data.raw(number), self._rest.raw(number)
        rest = _parse_rest(stored) if stored else _NO_REST
        return Entry(
            number,
            self.texts.text(number),
            round(self.arrays["popularities"][number], POPULARITY_DIGITS),
            msgspec.json.decode(data) if data else None,
            rest.aliases,
            rest.variant,
            rest.facets,
            rest.row_id,
        )

    def words_of(self, number: int) -> list[Word]:
        places, first = self.arrays["places"], self.arrays["words.held_at"][number]
        return [
            Word(key[1:], places[3 * at], places[3 * at + 1], key[0] == FORM)
            for at, key in enumerate(self.words.keys_of(number), first)
        ]

    def spelled(self, locale: str, folded: str) -> list[int]:
        """The entries that have just this text or alias."""
        return self.starts.under(f"{locale}|{folded} ")

    def having(self, *values: str) -> EntrySet:
        """The entries with any of these values of facets, each like `kind:class`."""
        return self._holders(values, are_starts=False)

    def meeting(self, alternatives: tuple[str, ...]) -> EntrySet:
        """The entries that meet one of these filters."""
        if alternatives[0].startswith(NOT):
            return ~self.meeting((alternatives[0][1:],))
        if comparison := comparison_in(alternatives[0]):
            (found := EntrySet(self.size)).add_between(self.facets, *key_range(comparison))
            return found
        return self.having(*alternatives)

    def with_id(self, row_id: str) -> list[int]:
        """In every locale. A text that stands for an id is found by its spelling."""
        numbers, folded = set(self.facets.under(f"{ID}:{row_id}")), fold(row_id)
        spelled = (number for locale in self.locales for number in self.spelled(locale, folded))
        return sorted(numbers.union(number for number in spelled if self.entry(number).id == row_id))

    def having_start(self, start: str) -> EntrySet:
        return self._holders((start,), are_starts=True)

    def in_locale(self, locale: str) -> EntrySet | None:
        """None stands for all entries."""
        if locale:
            return self.having(f"{LOCALE}:{locale}")
        return ~self.having_start(f"{LOCALE}:") if len(self.locales) > 1 else None

    def _holders(self, keys: tuple[str, ...], *, are_starts: bool) -> EntrySet:
        if sum(self.facets.count(key, are_starts) for key in keys) > _FEW_POSTINGS:
            return self._sets[keys, are_starts]
        return _holders(self.facets, self.size, (keys, are_starts))


def entries_in(segments: Iterable[Segment]) -> Iterator[Entry]:
    return (segment.entry(number) for segment in segments for number in range(segment.size))


def bytes_of(entries: EntrySet | None) -> int:
    return 0 if entries is None else _SET_BYTES + entries.size // 8


def _holders(field: Field, size: int, wanted: tuple[tuple[str, ...], bool]) -> EntrySet:
    holders, (keys, are_starts) = EntrySet(size), wanted
    for key in keys:
        holders.add_under(field, key, are_starts)
    return holders
