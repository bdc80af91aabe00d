"""The changes that wait for a version: the entries that they add, and those of the version that they replace."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy

import msgspec
from msgspec import Raw
from pyroaring import BitMap

from core.changes import Change, Position
from core.index.entries import Entry, popularity_of
from core.index.growing import GrowingSegment, Numbering
from core.index.keys import SCOPE, facet_key
from core.index.names import AUTHOR, GIVEN, GIVES, facet_value, scope_tag
from core.index.postings import NOTHING, Bitmap
from core.index.segment import Segment
from core.ledger.ledger import Held, Ledger, is_withdrawn
from core.ledger.marks import marks_of
from core.ledger.settling import Settling
from core.ledger.withdrawals import A_CHANNEL, Withdrawals
from core.rows.row import Row
from suggest.built import BuiltRows, values_of
from suggest.profile import PROFILE
from suggest.reader import Reader
from suggest.views import VisibleSegment, visible_by_scopes
from typo.additions import ExtendedSpeller, add_words, new_store
from typo.lattice import Lattices
from typo.vocabulary import Vocabulary, is_spelled

_IDS_AT_ONCE = 5_000

Words = dict[str, float]  # each with its popularity
_Numbers = tuple[tuple[int, int], ...]  # for each entry, a hash of its rows and its number


class Changes:
    """The waiting changes at one moment. `plus` gives those of a later one, and leaves these fit to be read.

    All moments share two growing segments, so one thread may call `plus`, and only on the latest.
    """

    def __init__(self, reader: Reader) -> None:
        self._reader, self.position = reader, reader.manifest.position
        self.ledger, self.held = Ledger(), Held(reader.ledger or Ledger(), reader.manifest)
        self.withdrawals = Withdrawals((), reader.manifest)
        self.replaced = BitMap()  # the version's entries that no longer hold
        self.public_numbers, self.private_numbers = BitMap(), BitMap()  # the new entries that still hold
        self._built = BuiltRows(reader)
        self._stores = new_store(reader.public.store), new_store(reader.public.store)
        self.public, self.private = map(GrowingSegment, self._stores)
        self._numbering = Numbering()
        self._numbers: dict[str, _Numbers] = {}  # of the new entries, by id
        # Each is a scope and a value of GIVES.
        self._exhausted: set[tuple[str, str]] = (
            set()
        )  # The version's rows there that have it are all replaced.
        self._ungiven: set[tuple[str, str]] = set()  # Nor does a put have it.
        self._open_segments()

    def plus(self, changes: Iterable[Change], position: Position) -> "Changes":
        """A change that is known already, or older than one that is, does nothing."""
        later = copy(self)
        later.position, later.ledger, later._numbers = position, self.ledger.copy(), self._numbers.copy()
        later.replaced, later.public_numbers, later.private_numbers = map(
            BitMap, (self.replaced, self.public_numbers, self.private_numbers)
        )
        later._take_in(later.ledger.add(self.held.lacking(changes)))
        later._open_segments()
        return later

    def __bool__(self) -> bool:
        return bool(self.ledger)

    def rows_of(self, ids: Collection[str], newer: Ledger | None = None) -> dict[str, list[Row]]:
        """The rows that hold for those ids, in every scope. `newer` are changes that have not arrived yet."""
        ledgers, built = (self.ledger, newer) if newer else (self.ledger,), self._built.with_ids(ids)
        changes = [change for one in ledgers for row_id in ids for change in one.under(row_id)]
        if not (changes or self.withdrawals or self._ungiven):
            return {row_id: [row for _, row in some] for row_id, some in built.items()}
        settling = Settling(Ledger(changes), self._reader.manifest, ())
        settling.withdrawals = self.withdrawals
        return {row_id: self._settled(settling, row_id, some) for row_id, some in built.items()}

    def visible_segments(self, scopes: tuple[str, ...]) -> list[VisibleSegment]:
        public = [self._public_part] if self.public_numbers else []
        return [*public, self._private_by_scopes[scopes]] if scopes and self.private_numbers else public

    def _take_in(self, news: Sequence[Change]) -> None:
        settling = Settling(self.ledger, self._reader.manifest)
        self.withdrawals = settling.withdrawals
        ids = [change.id for change in news if change.subject == "row"]
        if wide := [change for change in news if change.subject != "row"]:
            ids += self._ids_withdrawn_by(Withdrawals(wide, self._reader.manifest))
        self._replace(settling, ids)

        # A brand goes with its last product, and comes back with one.
        exhausted = {one for one in settling.ungiven | self._exhausted if self._is_exhausted(*one)}
        ungiven = {one for one in exhausted if not self._is_given_by_a_put(*one)}
        moved = {link for _, link in ungiven ^ self._ungiven}
        self._exhausted, self._ungiven = exhausted, ungiven
        self._replace(settling, [row.id for link in moved for row in self._with_facet(f"{GIVEN}:{link}")])
        self.ledger.marks |= marks_of(settling.gone)

    def _replace(self, settling: Settling, ids: Sequence[str]) -> None:
        """Work out the entries of those ids anew. One of the version stays if all its rows do."""
        public_words: Words = {}
        private_words: Words = {}
        ids = list(dict.fromkeys(ids))
        for start in range(0, len(ids), _IDS_AT_ONCE):
            for row_id, built in self._built.with_ids(ids[start : start + _IDS_AT_ONCE]).items():
                rows = self._settled(settling, row_id, built)
                staying = set(map(id, rows))
                replaced = {rank for rank, row in built if id(row) not in staying}
                for rank, _ in built:
                    (self.replaced.add if rank in replaced else self.replaced.discard)(rank)
                in_place = {id(row) for rank, row in built if rank not in replaced}
                self._renew(
                    row_id, [row for row in rows if id(row) not in in_place], public_words, private_words
                )
        vocabulary = self._reader.speller.vocabulary
        unknown = {word: p for word, p in public_words.items() if vocabulary.popularity(word) is None}
        add_words(self._stores[0], unknown, are_private=False)
        add_words(self._stores[1], private_words, are_private=True)
        self.public.commit()
        self.private.commit()

    def _settled(self, settling: Settling, row_id: str, built: list[tuple[int, Row]]) -> list[Row]:
        rows = settling.of_id(row_id, [row for _, row in built], self._reader.manifest.rows_written_at)
        if not self._ungiven:
            return rows
        lost = [
            row for row in rows if any((row.scope, link) in self._ungiven for link in row.values_of(GIVEN))
        ]
        settling.gone.update((row.scope, row.text) for row in lost)
        return [row for row in rows if row not in lost]

    def _renew(self, row_id: str, rows: list[Row], public_words: Words, private_words: Words) -> None:
        """Make these an id's new entries. A row in several scopes is one entry, and one that is there already stays."""
        alike: dict[tuple[Row, bool], list[str]] = defaultdict(list)
        for row in rows:
            alike[(row._replace(scope=""), True) if row.scope else (row, False)].append(row.scope)
        earlier, numbers = dict(self._numbers.pop(row_id, ())), []
        for (row, is_private), scopes in alike.items():
            number = earlier.pop(digest := hash((row, *scopes)), None)
            words = private_words if is_private else public_words
            numbers.append((digest, number or self._add(row, scopes * is_private, words)))
        for number in earlier.values():
            (self.public_numbers if number in self.public_numbers else self.private_numbers).discard(number)
        if numbers:
            self._numbers[row_id] = tuple(numbers)

    def _add(self, row: Row, scopes: list[str], spelled: Words) -> int:
        """Return the new entry's number, and note its words."""
        entry = _entry_of(row)
        words = entry.words(entry.searchable())
        own = (word.text[: PROFILE.spelling.max_word_chars] for word in words if not word.is_form)
        spelled.update(dict.fromkeys(filter(is_spelled, own), entry.popularity))
        entry.rank = self._numbering.next(entry.popularity)
        (self.private if scopes else self.public).add(entry, words, row.locale, scopes)
        (self.private_numbers if scopes else self.public_numbers).add(entry.rank)
        return entry.rank

    def _ids_withdrawn_by(self, new: Withdrawals) -> Iterator[str]:
        places = [place for change in new.channels.values() for place in change.facets]
        values = [
            *(facet_value("repo", name) for name in new.repositories),
            *places,
            *new.deleted,
            *[A_CHANNEL] * bool(places),
        ]
        for segment in self._reader.segments:
            holders = [segment.facets.exactly(facet_key(value)) for value in values]
            if new.erasures or new.retractions:
                tags = {*new.erasures, *new.retractions}
                holders += (some for value, some in values_of(segment, AUTHOR) if scope_tag(value) in tags)
            rows = self._built.rows(segment, BitMap.union(BitMap(), *holders))
            yield from (row.id for _, row in rows if new.left_of(row) != [row])
        yield from (change.id for change in self.ledger if change.is_derived and is_withdrawn(change, new))

    def _with_facet(self, value: str) -> Iterator[Row]:
        for segment in self._reader.segments:
            yield from (row for _, row in self._built.rows(segment, segment.facets.exactly(facet_key(value))))

    def _is_exhausted(self, scope: str, link: str) -> bool:
        return _giving(self._reader.private if scope else self._reader.public, scope, link) <= self.replaced

    def _is_given_by_a_put(self, scope: str, link: str) -> bool:
        if scope:
            return _giving(self.private, scope, link).intersect(self.private_numbers)
        return _giving(self.public, scope, link).intersect(self.public_numbers)

    def _open_segments(self) -> None:
        """Their caches know the posting lists, so each moment has its own."""
        top_word, private, numbers = self._reader.manifest.top_word, self.private, self.private_numbers
        speller = ExtendedSpeller(self._reader.speller, Vocabulary(self._stores[0]), top_word)
        lattices = Lattices(speller, self.public.words)
        self._public_part = VisibleSegment(self.public, lattices, self.public_numbers)
        self._private_by_scopes = visible_by_scopes(private, top_word, numbers)


def _giving(segment: Segment | None, scope: str, link: str) -> Bitmap:
    if not segment:
        return NOTHING
    found = segment.facets.exactly(facet_key(f"{GIVES}:{link}"))
    return found & segment.facets.exactly(facet_key(f"{SCOPE}:{scope}")) if scope else found


def _entry_of(row: Row) -> Entry:
    """It has no number yet."""
    data = msgspec.json.decode(row.data) if row.data else None
    aliases, facets = list(row.aliases) or None, list(row.facets)
    entry = Entry(-1, row.text, popularity_of(row.count_), data, aliases, row.variant, facets, row.row_id)
    if row.words:
        entry.stored_words = Raw(row.words.encode())
    return entry
