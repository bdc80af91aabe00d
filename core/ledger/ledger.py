"""The newest word on each row, and every wider withdrawal."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import filterfalse
from math import inf
from operator import attrgetter

from msgspec.structs import replace

from core.changes import Change, Slot
from core.index.entries import repository_of
from core.index.manifest import Manifest, SourceFacts
from core.ledger.withdrawals import Withdrawals


class Record(ABC):
    """Changes by their keys, in memory or in a file."""

    @abstractmethod
    def under(self, key: str) -> Sequence[Change]:
        """Oldest first."""

    @abstractmethod
    def wide(self) -> Iterable[Change]:
        """Those that are not of one row."""

    def lacking(self, changes: Iterable[Change]) -> list[Change]:
        """Those that it has neither as they are, nor in a newer form."""
        lacked = []
        for key, some in _by_key(changes).items():
            times = {one.slot: one.at for one in self.under(key)}
            lacked += [
                one for one in some if all(times.get(slot, -inf) < one.at for slot in one.covering_slots())
            ]
        return lacked


class Ledger(Record):
    """It forgets a change only for a newer one that names the same rows. So the order of adding does not matter."""

    def __init__(self, changes: Iterable[Change] = (), marks: Iterable[int] = ()) -> None:
        self.rows: dict[str, tuple[Change, ...]] = {}  # by id
        self._wide: dict[str, tuple[Change, ...]] = {}
        self.marks = set(marks)
        self.add(changes)

    def under(self, key: str) -> Sequence[Change]:
        return self.rows.get(key) or self._wide.get(key, ())

    def wide(self) -> Iterator[Change]:
        return (change for some in self._wide.values() for change in some)

    def __iter__(self) -> Iterator[Change]:
        yield from (change for some in self.rows.values() for change in some)
        yield from self.wide()

    def __bool__(self) -> bool:
        return bool(self.rows or self._wide)

    def copy(self) -> "Ledger":
        other = Ledger(marks=self.marks)
        other.rows, other._wide = self.rows.copy(), self._wide.copy()
        return other

    def add(self, changes: Iterable[Change]) -> list[Change]:
        """Return those that were news."""
        news: list[Change] = []
        for key, some in _by_key(changes).items():
            self.marks.update(mark for change in some for mark in change.marks)
            by_key = self.rows if some[0].subject == "row" else self._wide
            before = by_key.get(key, ())
            by_key[key] = _newest([*before, *some]) if before or len(some) > 1 else (*some,)
            known = {(one.slot, one.at) for one in before}
            news += [one for one in by_key[key] if (one.slot, one.at) not in known] if known else by_key[key]
        return news

    def discard(self, changes: Iterable[Change]) -> None:
        for change in list(changes):
            if kept := tuple(one for one in self.rows.pop(change.id) if one is not change):
                self.rows[change.id] = kept

    def note_listed(self, puts: Iterable[Change]) -> None:
        """A source has had the rows that they name."""
        for row_id, some in _by_key(puts).items():
            listed = {(put.slot, put.at) for put in some}
            self.rows[row_id] = tuple(
                replace(one, is_listed=True) if (one.slot, one.at) in listed else one
                for one in self.rows[row_id]
            )


class Held:
    """What a version has taken in, and so which other changes still apply to it."""

    def __init__(self, record: Record, manifest: Manifest) -> None:
        self._record, self._manifest = record, manifest

    def lacking(self, changes: Iterable[Change]) -> list[Change]:
        """Most are newer than the version. But one may come late: after a recovery, or from an export."""
        until = max(self._manifest.drafted, self._manifest.position.at, self._manifest.sources_read_at)
        changes = list(changes)
        late = self._record.lacking(change for change in changes if change.at <= until)
        return [*filterfalse(self._has_ended, late), *(change for change in changes if change.at > until)]

    def _has_ended(self, change: Change) -> bool:
        """A delete never ends, since an older export may still need it."""
        is_update = change.is_derived and bool(change.names)
        return is_update and (is_read_anew(change, self._manifest) or is_withdrawn(change, self._withdrawals))

    @cached_property
    def _withdrawals(self) -> Withdrawals:
        return Withdrawals(self._record.wide(), self._manifest)


def unlisted_puts(changes: Iterable[Change]) -> list[Change]:
    return [one for one in changes if one.names and not (one.is_listed or one.is_derived)]


def is_read_anew(change: Change, facts: SourceFacts) -> bool:
    """Whether it is an update of messages, or of a repository, that a build has read since."""
    is_of_messages = change.is_derived and bool(change.names) and not change.names[0].variant
    is_in_sources = is_of_messages or repository_of(change.id) in facts.row_schema.repositories
    return is_in_sources and change.at < facts.sources_read_at


def is_withdrawn(put: Change, withdrawals: Withdrawals) -> bool:
    """Whether a later withdrawal takes any of it."""
    return bool(withdrawals) and any(withdrawals.left_of(row) != [row] for row in put.rows())


def _by_key(changes: Iterable[Change]) -> dict[str, list[Change]]:
    by_key: dict[str, list[Change]] = defaultdict(list)
    for change in changes:
        by_key[change.key].append(change)
    return by_key


def _newest(changes: list[Change]) -> tuple[Change, ...]:
    """Those of one key that no other covers, oldest first. Each takes on the marks of those that it covers."""
    kept: dict[Slot, Change] = {}
    for change in sorted(changes, key=attrgetter("at"), reverse=True):
        if (slot := next((slot for slot in change.covering_slots() if slot in kept), None)) is None:
            kept[change.slot] = change
        elif not {*change.marks} <= {*kept[slot].marks}:
            kept[slot] = replace(kept[slot], marks=tuple(sorted({*change.marks, *kept[slot].marks})))
    return tuple(reversed(kept.values()))
