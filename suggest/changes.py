"""The changes that wait for a version: the entries that they add, and those of the version that they replace."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from hashlib import blake2b

import msgspec
from msgspec import Raw

from core.changes import Change, Position
from core.index.analysis import Placed
from core.index.entries import NO_FORMS, Entry, popularity_of
from core.index.entry_set import EntrySet
from core.index.keys import SCOPE
from core.index.names import AUTHOR, GIVEN, GIVES, facet_value, scope_tag
from core.index.segment import Segment
from core.ledger.ledger import Held, Ledger, is_withdrawn
from core.ledger.marks import marks_of
from core.ledger.settling import Settling
from core.ledger.withdrawals import A_CHANNEL, Withdrawals
from core.rows.row import Row
from suggest.built import BuiltRow, BuiltRows
from suggest.reader import Reader
from suggest.shelf import Digest, Shelf


class Changes:
    """The waiting changes at one moment. `plus` gives those of a later one, and leaves these as they are."""

    def __init__(self, reader: Reader, shelf: Shelf | None = None) -> None:
        self._reader, self._shelf, self.position = reader, shelf or Shelf(), reader.manifest.position
        self.ledger, self.held = Ledger(), Held(reader.ledger, reader.manifest)
        self.withdrawals = Withdrawals((), reader.manifest)
        self.segments: list[Segment] = []  # with the new entries
        self.outdated: dict[
            Segment, EntrySet
        ] = {}  # the entries that no longer hold, there and in the version
        self._built = BuiltRows(reader)
        self._ids: dict[Digest, str] = {}  # of the new entries
        self._digests: dict[str, tuple[Digest, ...]] = {}  # the same, by id
        # Each is a scope and a value of GIVES.
        self._exhausted: set[tuple[str, str]] = set()  # All the version's rows that had it are replaced.
        self._ungiven: set[tuple[str, str]] = set()  # Nor does a put have it.

    def plus(self, changes: Iterable[Change], position: Position) -> "Changes":
        """A change that is known already, or older than one that is, does nothing."""
        later = copy(self)
        later.position, later.ledger = position, self.ledger.copy()
        later._ids, later._digests = self._ids.copy(), self._digests.copy()
        later.outdated = {segment: some.copy() for segment, some in self.outdated.items()}
        later._take_in(later.ledger.add(self.held.lacking(changes)))
        later.outdated = {segment: some for segment, some in later.outdated.items() if some}
        return later

    def __bool__(self) -> bool:
        return bool(self.ledger)

    def rows_of(self, ids: Collection[str], newer: Ledger | None = None) -> dict[str, list[Row]]:
        """The rows that hold for those ids, in every scope. `newer` are changes that have not arrived yet."""
        ledgers = (self.ledger, newer) if newer else (self.ledger,)
        built = {row_id: self._built.with_id(row_id) for row_id in ids}
        changes = [change for one in ledgers for row_id in ids for change in one.under(row_id)]
        if not (changes or self.withdrawals or self._ungiven):
            return {row_id: [row for _, row in some] for row_id, some in built.items()}
        settling = Settling(Ledger(changes), self._reader.manifest, ())
        settling.withdrawals = self.withdrawals
        return {row_id: self._settled(settling, row_id, some) for row_id, some in built.items()}

    def current(self, segment: Segment, entries: EntrySet) -> EntrySet:
        """Those of the entries that still hold."""
        return entries - self.outdated[segment] if segment in self.outdated else entries

    def _take_in(self, news: Sequence[Change]) -> None:
        settling = Settling(self.ledger, self._reader.manifest)
        self.withdrawals = settling.withdrawals
        ids = [change.id for change in news if change.subject == "row"]
        if wide := [change for change in news if change.subject != "row"]:
            ids += self._ids_withdrawn_by(Withdrawals(wide, self._reader.manifest))
        self._replace(settling, ids)

        # A brand goes with its last product, and comes back with one.
        known = settling.ungiven | self._exhausted
        exhausted = {one for one in known if not self._is_given(self._reader.segments, *one)}
        ungiven = {one for one in exhausted if not self._is_given(self.segments, *one)}
        moved = {link for _, link in ungiven ^ self._ungiven}
        self._exhausted, self._ungiven = exhausted, ungiven
        self._replace(settling, [row.id for row in self._with_facets([f"{GIVEN}:{link}" for link in moved])])
        self.ledger.marks |= marks_of(settling.gone)

    def _replace(self, settling: Settling, ids: Sequence[str]) -> None:
        """Work out the entries of those ids anew."""
        if not ids:
            return
        fresh: dict[Digest, bytes] = {}
        for row_id in dict.fromkeys(ids):
            for digest in self._digests.pop(row_id, ()):
                del self._ids[digest]
            if entries := self._new_entries(settling, row_id):
                self._digests[row_id] = tuple(entries)
                self._ids.update(dict.fromkeys(entries, row_id))
                fresh |= entries
        entries_of = partial(self._entries_of, settling, fresh)
        outdated = self._shelf.arranged(self.segments, self._ids, entries_of, self.position.at)
        for segment in self.segments:
            self.outdated.pop(segment, None)
        self.segments = list(outdated)
        self.outdated |= outdated

    def _entries_of(
        self, settling: Settling, fresh: dict[Digest, bytes], digests: list[Digest]
    ) -> dict[Digest, bytes]:
        """Those of earlier steps are made again, since keeping them would take far more memory."""
        for digest in digests:
            if digest not in fresh:
                fresh |= self._new_entries(settling, self._ids[digest])
        return {digest: fresh.pop(digest) for digest in digests if digest in fresh}

    def _new_entries(self, settling: Settling, row_id: str) -> dict[Digest, bytes]:
        """An entry of the version stays if all its rows do. A row in several scopes is one new entry."""
        built = self._built.with_id(row_id)
        rows = self._settled(settling, row_id, built)
        staying = set(map(id, rows))
        replaced = {place for place, row in built if id(row) not in staying}
        for (segment, number), _ in built:
            if segment not in self.outdated:
                self.outdated[segment] = EntrySet(segment.size)
            outdated = self.outdated[segment]
            (outdated.add if (segment, number) in replaced else outdated.discard)(number)
        in_place = {id(row) for place, row in built if place not in replaced}
        alike: dict[tuple[Row, bool], list[str]] = defaultdict(list)
        for row in rows:
            if id(row) not in in_place:
                alike[(row._replace(scope=""), True) if row.scope else (row, False)].append(row.scope)
        return dict(_placed(row, sorted(scopes) * is_private) for (row, is_private), scopes in alike.items())

    def _settled(self, settling: Settling, row_id: str, built: list[BuiltRow]) -> list[Row]:
        rows = settling.of_id(row_id, [row for _, row in built], self._reader.manifest.rows_written_at)
        if not self._ungiven:
            return rows
        lost = [
            row for row in rows if any((row.scope, link) in self._ungiven for link in row.values_of(GIVEN))
        ]
        settling.gone.update((row.scope, row.text) for row in lost)
        return [row for row in rows if row not in lost]

    def _ids_withdrawn_by(self, new: Withdrawals) -> Iterator[str]:
        places = [place for change in new.channels.values() for place in change.facets]
        values = [
            *(facet_value("repo", name) for name in new.repositories),
            *places,
            *new.deleted,
            *[A_CHANNEL] * bool(places),
        ]
        if tags := {*new.erasures, *new.retractions}:
            authors = (key for one in self._reader.segments for key in one.facets.keys_starting(f"{AUTHOR}:"))
            values += (author for author in authors if scope_tag(author) in tags)
        yield from (row.id for row in self._with_facets(values) if new.left_of(row) != [row])
        yield from (change.id for change in self.ledger if change.is_derived and is_withdrawn(change, new))

    def _with_facets(self, values: list[str]) -> Iterator[Row]:
        for segment in self._reader.segments if values else ():
            yield from (row for _, row in self._built.rows(segment, segment.having(*values)))

    def _is_given(self, segments: list[Segment], scope: str, link: str) -> bool:
        for segment in segments:
            if segment.is_private == bool(scope):
                giving = self.current(segment, segment.having(f"{GIVES}:{link}"))
                if giving & segment.having(f"{SCOPE}:{scope}") if scope else giving:
                    return True
        return False


def _placed(row: Row, scopes: list[str]) -> tuple[Digest, bytes]:
    data = msgspec.json.decode(row.data) if row.data else None
    aliases, facets = list(row.aliases) or None, list(row.facets)
    entry = Entry(-1, row.text, popularity_of(row.count_), data, aliases, row.variant, facets, row.row_id)
    entry.stored_words = Raw(row.words.encode()) if row.words else NO_FORMS
    placed = msgspec.json.encode(Placed(entry, row.locale, scopes, row.origin == "counted"))
    digest = int.from_bytes(blake2b(placed, digest_size=8).digest())
    return digest & ~1 | bool(scopes), placed
