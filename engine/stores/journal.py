"""A collection's puts and deletes, as numbered documents in the state index.

A writer claims the next number by creating its document, so all nodes see the batches in one order.
A further document, the head, tells readers how far there are batches.
"""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from core.changes import (
    MAX_BATCH,
    MAX_BATCH_BYTES,
    MAX_WAITING,
    MAX_WAITING_BYTES,
    Batch,
    Change,
    Position,
    later_of,
    parse_changes,
)
from core.errors import ForetypeError
from core.ledger.ledger import Ledger
from engine.stores.state import State, Stored

_PAGE = 500
_IN_ORDER = 1e-6  # seconds between the changes of a batch, so that the later one holds


class TooManyChangesError(ForetypeError):
    """No more puts may wait for the live version."""


class OvertakenError(ForetypeError):
    """Other changes came between a read and the write that depends on it."""


def head_id(collection: str) -> str:
    return f"changes.{collection}"


class Journal:
    """Appends, reads and prunes one collection's batches. `since` is always a version's position."""

    def __init__(self, state: State, collection: str) -> None:
        self._state, self._collection, self._head_id = state, collection, head_id(collection)
        self._pruned_id = f"{self._head_id}.pruned"
        self._withdrawn_id = f"{self._head_id}.withdrawn"

    def head(self, since: Position | None = None) -> Position:
        """If the engine has lost the journal, the version still knows how far it had got."""
        return later_of(_position(self._state.read(self._head_id)), since or Position())

    def read(self, since: Position, head: Position) -> Iterator[Batch]:
        """It passes over any that the engine has lost."""
        numbers = range(since.batches + 1, head.batches + 1)
        for start in range(0, len(numbers), _PAGE):
            for body, *_ in self._state.read_all(
                [self._id(number) for number in numbers[start : start + _PAGE]]
            ):
                yield Batch(Position(**body["position"]), body["after"], parse_changes(body["changes"]))

    def waiting(self, since: Position, head: Position | None = None) -> list[Change]:
        return [change for batch in self.read(since, head or self.head()) for change in batch.changes]

    def append(self, changes: Sequence[Change], since: Position, after: Position | None = None) -> None:
        """When this returns, they are stored. Changes that have a time keep it.

        With `after`, they were worked out from the rows at that position, and none of those may have changed since.
        """
        stored = self._state.read(self._head_id)
        before = later_of(_position(stored), since)
        while changes:
            if after and {one.id for one in self.waiting(after, before)} & {one.id for one in changes}:
                raise OvertakenError("Another change to one of the rows came first.")
            at = max(self._state.now(), before.at + 0.001)
            timed = [replace(one, at=one.at or at + place * _IN_ORDER) for place, one in enumerate(changes)]
            payload = msgspec.json.encode(timed)
            position = Position(
                batches=before.batches + 1,
                changes=before.changes + len(changes),
                private=before.private + sum(bool(change.names and change.scopes) for change in changes),
                size=before.size + sum(change.footprint for change in changes),
                at=at + len(changes) * _IN_ORDER,
            )
            # A delete may be urgent, and takes little memory. A change with a time was accepted before.
            if any(change.names and not change.at for change in changes):
                self.require_room(position, since)
            body = {"position": position.model_dump(), "after": before.at, "changes": payload.decode()}
            if self._state.write(self._id(position.batches), body, None, index_exists=bool(stored)):
                self._advance(stored, position)
                return
            before = later_of(before, _position(self._state.read(self._id(position.batches))))

    def append_all(self, changes: Sequence[Change], since: Position) -> None:
        """In as many batches as they need. Unless all of them fit, none is stored."""
        if any(change.names and not change.at for change in changes):
            head, size = self.head(since), sum(change.footprint for change in changes)
            self.require_room(Position(changes=head.changes + len(changes), size=head.size + size), since)
        batch: list[Change] = []
        size = 0
        for change in changes:
            if len(batch) == MAX_BATCH or size > MAX_BATCH_BYTES:
                self.append(batch, since)
                batch, size = [], 0
            batch.append(change)
            size += change.footprint * change.is_derived
        self.append(batch, since)

    def require_room(self, head: Position, since: Position) -> None:
        if head.load_since(since) > 1:
            raise TooManyChangesError(
                f"At most {MAX_WAITING:,} changes, or {MAX_WAITING_BYTES >> 20} MiB of them, may wait for a version, "
                f"so nothing was put. Run `foretype fold -c {self._collection}` or a build, and try again."
            )

    def pruned(self) -> Position:
        return _position(self._state.read(self._pruned_id))

    def withdrawn(self) -> list[Change]:
        """The withdrawals and the private puts of the batches that were pruned."""
        stored = self._state.read(self._withdrawn_id)
        return parse_changes(stored.body["changes"]) if stored else []

    def prune(self, through: Position) -> None:
        """Delete the batches that every kept version holds already."""
        if numbers := range((pruned := self.pruned()).batches + 1, through.batches + 1):
            known = self.withdrawn()
            ledger = Ledger([*known, *self.waiting(pruned, through)])
            if (
                kept := [one for one in ledger if not one.names or (one.scopes and not one.is_derived)]
            ) != known:
                self._state.put(self._withdrawn_id, {"changes": msgspec.json.encode(kept).decode()})
            self._delete(numbers)
            self._state.put(self._pruned_id, {"position": through.model_dump()})

    def delete_all(self) -> None:
        # A writer may have died before it moved the head.
        self._delete(range(self.pruned().batches + 1, self.head().batches + 2))
        self._state.delete_all([self._head_id, self._pruned_id, self._withdrawn_id])

    def _delete(self, numbers: range) -> None:
        for start in range(0, len(numbers), _PAGE):
            self._state.delete_all([self._id(number) for number in numbers[start : start + _PAGE]])

    def _advance(self, stored: Stored | None, position: Position) -> None:
        while _position(stored).batches < position.batches:
            stored = self._state.write(self._head_id, {"position": position.model_dump()}, stored)
            stored = stored or self._state.read(self._head_id)

    def _id(self, number: int) -> str:
        return f"{self._head_id}.{number}"


def _position(stored: Stored | None) -> Position:
    return Position(**stored.body["position"]) if stored else Position()
