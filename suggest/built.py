"""A version's entries as rows again, so that changes apply to them as they would in a fold."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from pyroaring import BitMap

from core.index.keys import COUNTED, ID, LOCALE, SCOPE, facet_key
from core.index.names import AUTHOR, CHANNEL, CONVERSATION, ENOUGH, MESSAGE, RUNS
from core.index.postings import Bitmap, Postings
from core.index.segment import Segment
from core.rows.row import Row
from core.text.folding import fold
from suggest.reader import Reader

_OF_MESSAGES = ("kind", AUTHOR, CHANNEL, CONVERSATION, ENOUGH, MESSAGE)


class BuiltRows:
    """Finds a version's entries by id or by facet, and gives each as a row for each of its scopes."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._written_at = reader, reader.manifest.rows_written_at

    def with_ids(self, ids: Iterable[str]) -> dict[str, list[tuple[int, Row]]]:
        """Each with its rank, in every locale and scope."""
        found: dict[str, list[tuple[int, Row]]] = {row_id: [] for row_id in ids}
        for segment in self._reader.segments:
            ranks = BitMap()
            for row_id in found:
                ranks |= segment.facets.exactly(facet_key(f"{ID}:{row_id}"))
                folded = fold(row_id)  # A text that stands for an id is found in the prefix table.
                for locale in segment.locales:
                    ranks |= segment.spelled(locale, folded)
            for rank, row in self.rows(segment, ranks):
                if row.id in found:
                    found[row.id].append((rank, row))
        return found

    def rows(self, segment: Segment, ranks: Bitmap) -> Iterator[tuple[int, Row]]:
        if not ranks:
            return
        counted = segment.facets.exactly(facet_key(COUNTED))
        locales = {
            rank: locale
            for locale in segment.locales - {"", RUNS}
            for rank in ranks & segment.facets.exactly(facet_key(f"{LOCALE}:{locale}"))
        }
        entries = list(map(segment.entry, ranks))
        unlisted = self._unlisted_facets(segment, BitMap(one.rank for one in entries if not one.facets))
        for entry in entries:
            rank, entry.facets = entry.rank, entry.facets or unlisted[entry.rank]
            row = Row.of(entry, locales.get(rank, ""), rank in counted, self._written_at)
            if segment is self._reader.public:
                yield rank, row
            else:
                yield from ((rank, row._replace(scope=scope)) for scope in self._scopes.of(rank))

    def _unlisted_facets(self, segment: Segment, ranks: Bitmap) -> dict[int, list[str]]:
        """A phrase with very many authors has them only as posting lists."""
        facets: dict[int, list[str]] = defaultdict(list)
        for facet in _OF_MESSAGES if ranks and self._reader.manifest.has_messages else ():
            for value, holders in values_of(segment, facet):
                for rank in holders & ranks:
                    facets[rank].append(value)
        return facets

    @cached_property
    def _scopes(self) -> "_Scopes":
        return _Scopes(self._reader)


def values_of(segment: Segment, facet: str) -> Iterator[tuple[str, Bitmap]]:
    """Each value of a version's facet, like `in:ops`, with the entries that have it."""
    assert isinstance(segment.facets, Postings)
    return ((key[:-1], holders) for key, holders in segment.facets.under(f"{facet}:"))


class _Scopes:
    """The scopes of each private entry, as a number. Entries with the same scopes share a chain of them."""

    def __init__(self, reader: Reader) -> None:
        self._first = reader.manifest.public.entries
        self._numbers = numbers = array("I", bytes(4 * reader.manifest.private.in_table))
        self._links: list[tuple[int, str]] = [(0, "")]  # each the number of some scopes, and one more
        for value, holders in values_of(reader.private, SCOPE) if reader.private else ():
            longer: dict[int, int] = {}
            for rank in holders:
                if (before := numbers[rank - self._first]) not in longer:
                    longer[before] = len(self._links)
                    self._links.append((before, value.partition(":")[2]))
                numbers[rank - self._first] = longer[before]

    def of(self, rank: int) -> Iterator[str]:
        number = self._numbers[rank - self._first]
        while number:
            number, scope = self._links[number]
            yield scope
