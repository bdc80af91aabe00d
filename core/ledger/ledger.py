"""The newest word on each row, and every wider withdrawal."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from core.changes import Change
from core.index.entries import repository_of
from core.index.manifest import SourceFacts
from core.ledger.withdrawals import Withdrawals


class Record(ABC):
    """Changes by their keys, in memory or in a file."""

    @abstractmethod
    def under(self, key: str) -> Sequence[Change]:
        """Oldest first."""

    @abstractmethod
    def wide(self) -> Iterable[Change]:
        """Those that are not of one row."""

    def covers(self, change: Change) -> bool:
        return any(one.covers(change) for one in self.under(change.key))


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
        news = []
        for change in changes:
            self.marks.update(change.marks)
            if not self.covers(change):
                kept = [one for one in self.under(change.key) if not change.covers(one)]
                by_key = self.rows if change.subject == "row" else self._wide
                by_key[change.key] = tuple(sorted([*kept, change], key=lambda one: one.at))
                news.append(change)
        return news

    def discard(self, changes: Iterable[Change]) -> None:
        for change in list(changes):
            if kept := tuple(one for one in self.rows.pop(change.id) if one is not change):
                self.rows[change.id] = kept

    def note_listed(self, change: Change) -> None:
        """A source has had the row that this put names."""
        listed = replace(change, is_listed=True)
        self.rows[change.id] = tuple(listed if one == change else one for one in self.rows[change.id])


class Held:
    """What a version has taken in, and so which other changes still apply to it."""

    def __init__(self, changes: Record, facts: SourceFacts) -> None:
        self._changes, self._facts = changes, facts

    def lacks(self, change: Change) -> bool:
        """A change may come late: after a recovery, or from an export."""
        if self._changes.covers(change):
            return False
        if not (change.is_derived and change.names):
            return True
        return not (is_read_anew(change, self._facts) or is_withdrawn(change, self._withdrawals))

    @cached_property
    def _withdrawals(self) -> Withdrawals:
        return Withdrawals(self._changes.wide(), self._facts)


def is_read_anew(update: Change, facts: SourceFacts) -> bool:
    """Whether a build has since read the messages, or the repository, that an update came from."""
    repository = repository_of(update.id) if update.names[0].variant else None
    is_in_sources = repository is None or repository in facts.row_schema.repositories
    return is_in_sources and update.at < facts.sources_read_at


def is_withdrawn(put: Change, withdrawals: Withdrawals) -> bool:
    """Whether a later withdrawal takes any of it."""
    return bool(withdrawals) and any(withdrawals.left_of(row) != [row] for row in put.rows())
